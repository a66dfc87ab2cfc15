/*
 * Heat spreads through a plate that is cut into strips, one for each rank. A reaction burns in one
 * part of the plate only, so one rank has more work than the rest, and they wait for it.
 *
 * Usage: stencil [STEPS]
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 256, ROWS = 256, REACTION_ROUNDS = 3, STEPS_PER_CHECK = 50 };

/* A strip has a halo row above and below. */
typedef double strip[ROWS + 2][COLUMNS];

static int rank;
static int ranks;

static void exchange_halos(strip heat)
{
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(heat[1], COLUMNS, MPI_DOUBLE, above, 0, heat[ROWS + 1], COLUMNS, MPI_DOUBLE, below,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(heat[ROWS], COLUMNS, MPI_DOUBLE, below, 1, heat[0], COLUMNS, MPI_DOUBLE, above, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void diffuse(strip heat, strip next)
{
    for (int row = 1; row <= ROWS; row++)
        for (int column = 1; column < COLUMNS - 1; column++)
            next[row][column] = (heat[row - 1][column] + heat[row + 1][column] +
                                 heat[row][column - 1] + heat[row][column + 1]) /
                                4;
}

static void react(strip heat)
{
    int rounds = rank == ranks / 2 ? REACTION_ROUNDS : 1;
    for (int round = 0; round < rounds; round++)
        for (int row = 1; row <= ROWS; row++)
            for (int column = 1; column < COLUMNS - 1; column++)
                heat[row][column] += 1e-3 * exp(-heat[row][column]);
}

static double total_heat(strip heat)
{
    double sum = 0;
    for (int row = 1; row <= ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            sum += heat[row][column];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    static strip strips[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 600;
    double total = 0;
    for (long step = 1; step <= steps; step++) {
        exchange_halos(strips[step % 2]);
        diffuse(strips[step % 2], strips[1 - step % 2]);
        react(strips[1 - step % 2]);
        if (step % STEPS_PER_CHECK == 0 || step == steps)
            total = total_heat(strips[1 - step % 2]);
    }
    if (rank == 0)
        printf("Total heat after %ld steps: %.3f\n", steps, total);
    MPI_Finalize();
    return 0;
}
