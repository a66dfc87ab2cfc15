/* Small functions of every kind, all called in one loop. Only some may lose their hooks. */
#include <assert.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#ifndef ELEMENT
#define ELEMENT element
#endif

enum { LENGTH = 5000 };

static double values[LENGTH], copies[LENGTH];

static double ELEMENT(int index)
{
    assert(index >= 0);
    return values[index];
}

static double magnitude(int index)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += ELEMENT(index + axis) * ELEMENT(index + axis);
    return sqrt(sum);
}

static inline __attribute__((always_inline)) double forced(double value)
{
    return value + 1;
}

static __attribute__((noinline)) double kept_apart(double value)
{
    return value + 2;
}

static double open_loop(int count)
{
    double sum = 0;
    for (int index = 0; index < count; index++)
        sum += copies[index];
    return sum;
}

static void long_loop(void)
{
    for (int index = 0; index < LENGTH; index++)
        values[index] = index;
}

static void long_copy(void)
{
    memcpy(copies, values, sizeof values);
}

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void above_mpi(void)
{
    meet();
}

static double outside_loops(double value)
{
    return value / 2;
}

static double update(int rounds)
{
    double sum = 0;
    for (int round = 0; round < rounds; round++) {
        long_loop();
        long_copy();
        above_mpi();
        sum += magnitude(round) + forced(sum) + kept_apart(sum) + open_loop(round);
    }
    return sum;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double result = outside_loops(update(10 * argc));
    MPI_Finalize();
    return result > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
