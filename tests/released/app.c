/* The program behind the stored experiments and objects. With an argument, rank 1 dies. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <waitline.h>

enum { STEPS = 60 };

static int rank;
static volatile double sink;

__attribute__((noinline)) static void work(int amount)
{
    for (int count = 0; count < amount; count++)
        sink += count;
}

__attribute__((noinline)) static void exchange(void)
{
    int out[4] = {0};
    int in[4];
    MPI_Request requests[2];
    MPI_Irecv(in, 4, MPI_INT, 1 - rank, 3, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 4, MPI_INT, 1 - rank, 3, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

__attribute__((noinline)) static void save(void)
{
    FILE *file = fopen(rank ? "result.1" : "result.0", "w");
    fputs("a result\n", file);
    fclose(file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    WAITLINE_BEGIN("steps");
    for (int step = 0; step < STEPS; step++) {
        work(100000 * (1 + 3 * rank));
        exchange();
    }
    WAITLINE_END("steps");
#pragma omp parallel num_threads(2)
    work(100000);
    save();
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1 && rank == 1) {
        usleep(100000);
        raise(SIGKILL);
    }
    MPI_Bcast(&argc, 1, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Finalize();
    printf("finished\n");
    return 0;
}
