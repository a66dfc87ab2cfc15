/* Each scenario has one cause of waiting. */
#include <mpi.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "scenario.h"

static int rank;

/* In all, 0.9 s on rank 0 and 0.3 s on rank 1. */
KEEP void smooth(void)
{
    nap((rank ? 150 : 450) / (number ?: 1));
}

KEEP void halo(void)
{
    double values[2] = {0};
    MPI_Sendrecv(&values[0], 1, MPI_DOUBLE, 1 - rank, 0, &values[1], 1, MPI_DOUBLE, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

KEEP void relax(void)
{
    smooth();
    halo();
}

KEEP void cycle(long level)
{
    relax();
    if (level > 1)
        cycle(level - 1);
    relax();
}

/* The shape of a multigrid solver, with as many levels as the second argument says. */
static void many_paths(void)
{
    cycle(number);
}

KEEP void chunk(int thread)
{
    nap(thread == 1 ? 800 : 100);
}

static void one_slow_thread(void)
{
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
    chunk(omp_get_thread_num());
#endif
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_ONE_OF(SCENARIO(many_paths), SCENARIO(one_slow_thread));
    return MPI_Finalize();
}
