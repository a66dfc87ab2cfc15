/* Records a little of everything, and dies: its raw files are the fuzzer's first input. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int data[4] = {0};
    int found;
    MPI_Comm copy;
    MPI_Request requests[3];
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Irecv(data, 1, MPI_INT, 0, 0, copy, &requests[0]);
    MPI_Test(requests, &found, MPI_STATUS_IGNORE);
    MPI_Isend(data + 1, 1, MPI_INT, 0, 0, copy, &requests[1]);
    MPI_Iallreduce(data + 2, data + 3, 1, MPI_INT, MPI_SUM, copy, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
#pragma omp parallel num_threads(2)
    usleep(1000);
    MPI_Pcontrol(0);
    MPI_Sendrecv_replace(data, 1, MPI_INT, 0, 1, 0, 1, copy, MPI_STATUS_IGNORE);
    MPI_Pcontrol(1);
    FILE *file = fopen("seed.out", "w");
    fputs("text", file);
    fclose(file);
    MPI_Win window;
    int *shared;
    MPI_Win_allocate(sizeof data, sizeof *data, MPI_INFO_NULL, copy, &shared, &window);
    MPI_Win_fence(0, window);
    MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Barrier(copy);
    _exit(0);
}
