/* Work whose CPU time is known, for the scheduler to hold up. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>

#include "scenario.h"

static int rank;

KEEP static void work(double seconds)
{
    FOR_CPU_SECONDS (seconds)
        continue;
}

/* Perfectly balanced. */
static void exchange(void)
{
    static double sent[8192];
    static double received[8192];
    for (int step = 0; step < 60; step++) {
        work(0.002);
        MPI_Sendrecv(sent, LENGTH(sent), MPI_DOUBLE, 1 - rank, 0, received, LENGTH(received),
                     MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void apart(void)
{
    work(0.2);
}

/* Each rank waits for as long as it works. */
static void turns(void)
{
    for (int step = 0; step < 20; step++) {
        if (step % 2 == rank)
            work(0.02);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void lopsided(void)
{
    for (int step = 0; step < 5; step++) {
        work(rank ? 0.12 : 0.02);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void sleepy(void)
{
    for (int step = 0; step < 10; step++) {
        nap(rank ? 20 : 60);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void team(void)
{
    for (int step = 0; step < 4; step++) {
#pragma omp parallel num_threads(2)
        work(0.05);
    }
}

static void *work_briefly(void *unused)
{
    work(0.05);
    return NULL;
}

static void phases(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_briefly, NULL);
    pthread_join(thread, NULL);
    work(0.05);
    MPI_Pcontrol(0);
    work(0.1);
    MPI_Pcontrol(1);
    work(0.05);
}

static void restless(void)
{
    for (int step = 0; step < 20000; step++) {
        MPI_Pcontrol(0);
        MPI_Pcontrol(1);
    }
}

/* The monitor looks several times during the sleep. */
static void killed(void)
{
    work(0.1);
    nap(700);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    work(0.03);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_ONE_OF(SCENARIO(exchange), SCENARIO(apart), SCENARIO(turns), SCENARIO(lopsided),
               SCENARIO(sleepy), SCENARIO(team), SCENARIO(phases), SCENARIO(restless),
               SCENARIO(killed));
    MPI_Finalize();
    work(0.03);
    return 0;
}
