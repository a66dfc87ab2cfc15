/*
 * powered WORK_MS [AFTER_MS]: the other ranks wait while rank 0 works, and outlive it by the second
 * time. It ends with status 3 if it has a child, or has NVML loaded.
 */
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        printf("%d\n", getpid());
        fflush(stdout);
        nap(strtol(argv[1], NULL, 10));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank && argc > 2)
        nap(strtol(argv[2], NULL, 10));
    EXPECT(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    EXPECT(!dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_NOLOAD));
    return 0;
}
