/* Rank r makes (1 + r^3) times as many calls as rank 0. MPI_Finalize is called by a destructor. */
#include <mpi.h>

#include "scenario.h"

static volatile long sink;

KEEP static void init(void)
{
    sink++;
}

KEEP static void init_mesh(void)
{
    init();
    sink++;
}

KEEP static void tiny(void)
{
    sink--;
}

KEEP static void step(int rank)
{
    for (int count = 0; count <= rank * rank * rank; count++)
        tiny();
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

__attribute__((destructor)) static void finish(void)
{
    MPI_Finalize();
    tiny();
}

int main(int argc, char **argv)
{
    int rank;
    number = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    for (int count = 0; count < 3000; count++)
        init_mesh();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long count = 0; count < number; count++)
        step(rank);
    printf("done\n");
    return 0;
}
