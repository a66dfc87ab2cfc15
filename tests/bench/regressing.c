/* A relaxation on a ring. Usage: regressing TURNS, which are extra work in `limit` at each step. */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

enum { CELLS = 200000, STEPS = 100 };

static double field[CELLS + 2];

__attribute__((noinline)) static void relax(void)
{
    for (int cell = 1; cell <= CELLS; cell++)
        field[cell] = (field[cell + 1] + sin(field[cell] + cell)) / 2;
}

__attribute__((noinline)) static void limit(long turns)
{
    for (int cell = 1; cell <= CELLS; cell++)
        field[cell] = field[cell] > 1 ? 1 : field[cell];
    for (long turn = 0; turn < turns; turn++)
        field[0] = field[0] / 3 + 1;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++) {
        relax();
        limit(strtol(argv[1], NULL, 10));
        MPI_Sendrecv(&field[1], 1, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, &field[CELLS + 1], 1,
                     MPI_DOUBLE, (rank + 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
