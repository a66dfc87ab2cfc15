/* A 2-D stencil that reads its grid through small helpers, which GCC inlines and vectorises. */
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256, STEPS = 30000 };

static size_t place(int row, int column)
{
    return (size_t)row * SIDE + column;
}

static double cell(const double *grid, int row, int column)
{
    return grid[place(row, column)];
}

static double neighbours(const double *grid, int row, int column)
{
    return cell(grid, row - 1, column) + cell(grid, row + 1, column) + cell(grid, row, column - 1) +
           cell(grid, row, column + 1);
}

static void sweep(const double *restrict from, double *restrict to)
{
    for (int row = 1; row < SIDE - 1; row++)
        for (int column = 1; column < SIDE - 1; column++)
            to[place(row, column)] = 0.25 * neighbours(from, row, column);
}

int main(int argc, char **argv)
{
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : STEPS;
    double *grids = aligned_alloc(64, sizeof(double) * 2 * SIDE * SIDE);
    double *halves[] = {grids, grids + place(SIDE, 0)};
    for (int index = 0; index < 2 * SIDE * SIDE; index++)
        grids[index] = 1 + index % 7;
    for (long step = 0; step < steps; step++)
        sweep(halves[step % 2], halves[1 - step % 2]);
    printf("%g\n", cell(grids, SIDE / 2, SIDE / 2));
    free(grids);
    return 0;
}
