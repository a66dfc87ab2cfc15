/* Tiny, hot functions, for the throttle. */
#include <mpi.h>
#include <pthread.h>

#include "scenario.h"

enum { CALLS = 2000000 };

static int rank;
static _Thread_local volatile long sink;

KEEP static long tiny(long value)
{
    sink++;
    if (value % 3 == 0)
        return value / 3;
    return sink % 2;
}

static inline long accessor(long value)
{
    return value + sink;
}

KEEP static void asks_mpi(void)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sink++;
}

KEEP static void slow(void)
{
    nap(5);
}

KEEP static void *loop(void *calls)
{
    long sum = 0;
    for (long count = 0; count < *(long *)calls; count++)
        sum += tiny(count) + accessor(count);
    slow();
    printf("%ld\n", sum);
    return NULL;
}

static void one_rank(void)
{
    loop(&(long){rank == 0 ? CALLS : 1000});
    for (int count = 0; count < 100000; count++)
        asks_mpi();
}

static void asking(void)
{
    for (int count = 0; count < 100000; count++)
        asks_mpi();
}

static void threads(void)
{
    pthread_t handles[4];
    static long calls = CALLS;
    for (int index = 0; index < LENGTH(handles); index++)
        pthread_create(&handles[index], NULL, loop, &calls);
    for (int index = 0; index < LENGTH(handles); index++)
        pthread_join(handles[index], NULL);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_ONE_OF(SCENARIO(one_rank), SCENARIO(asking), SCENARIO(threads));
    MPI_Finalize();
    return 0;
}
