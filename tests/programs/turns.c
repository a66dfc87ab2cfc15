/* Main loops whose trouble comes and goes. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "scenario.h"

static int rank;
static volatile int sink;

KEEP static void push(int microseconds)
{
    usleep(microseconds);
    sink++;
}

KEEP static void update_boundary(int microseconds)
{
    if (microseconds)
        usleep(microseconds);
    sink++;
}

KEEP static void exchange(void)
{
    for (int side = 0; side < 2; side++)
        MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, !rank, 0, !rank, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
    sink++;
}

KEEP static void phases(void)
{
    for (int step = 0; step < 40; step++) {
        push(step >= 30 && rank == 1 ? 60000 : 10000);
        exchange();
    }
}

KEEP static void one_slow_step(void)
{
    for (int step = 0; step < 2000; step++) {
        push(200);
        update_boundary(step == 1234 && rank == 1 ? 200000 : 0);
        exchange();
    }
}

KEEP static void drift(void)
{
    for (int step = 0; step < 96; step++) {
        push(5000 + rank * 100 * step);
        exchange();
    }
}

KEEP static void steady(void)
{
    for (int step = 0; step < 200; step++) {
        push(3000 + (step * step * 37 + rank * step * 101) % 997);
        exchange();
    }
}

KEEP static void slow_thread(void)
{
    for (int step = 0; step < 40; step++) {
#pragma omp parallel for num_threads(2)
        for (int part = 0; part < 2; part++)
            push(step >= 30 && part ? 60000 : 10000);
    }
}

KEEP static void killed(void)
{
    for (int step = 0; step < 50; step++) {
        push(step == 40 && rank == 1 ? 300000 : 10000);
        if (step == 40 && rank == 1)
            raise(SIGKILL);
        exchange();
    }
}

KEEP static void serial(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 4; step++) {
        push(60000 / size);
        update_boundary(rank ? 0 : 40000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_ONE_OF(SCENARIO(phases), SCENARIO(one_slow_step), SCENARIO(drift), SCENARIO(steady),
               SCENARIO(slow_thread), SCENARIO(killed), SCENARIO(serial));
    return MPI_Finalize();
}
