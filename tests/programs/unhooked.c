/* Programs that are measured without hooks, so that only samples can name their functions. */
#include <errno.h>
#include <math.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scenario.h"

#define SWAP                                                                                  \
    EXPECT(MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, \
                                MPI_STATUS_IGNORE) == MPI_SUCCESS)

#define SLEEPER(name)                        \
    KEEP static void name(long milliseconds) \
    {                                        \
        if (milliseconds)                    \
            usleep(1000 * milliseconds);     \
        name##_calls++;                      \
    }

static int rank;
static int value;
static volatile int force_calls, rebuild_calls, integrate_calls, checkpoint_calls;
static volatile double sink;

SLEEPER(force)
SLEEPER(rebuild)
SLEEPER(integrate)
SLEEPER(checkpoint)

KEEP static void borders(void)
{
    SWAP;
}

KEEP static void forward(void)
{
    SWAP;
    value++;
}

KEEP static void reverse(void)
{
    SWAP;
    value--;
}

/* Only rank 0 has work: 600, 250 and 150 ms. */
KEEP static void stages(void)
{
    for (int step = 0; step < 15; step++) {
        integrate(rank ? 0 : 10);
        if (step % 3) {
            forward();
        } else {
            borders();
            rebuild(rank ? 0 : 50);
        }
        force(rank ? 0 : 40);
        reverse();
    }
}

/* A rare, long stretch follows the same call as the usual ones. `number` balances it. */
KEEP static void rare(void)
{
    for (int step = 1; step <= 40; step++) {
        force(10);
        if (step % 20 == 0)
            checkpoint(number ? 100 : rank ? 0 : 200);
        EXPECT(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS);
    }
}

/* Both phases have stretches of one length after one call. Only the first holds the run up. */
KEEP static void phases(void)
{
    for (int step = 0; step < 40; step++) {
        if (rank == 0)
            (step < 20 ? force : rebuild)(20);
        else if (step >= 20)
            integrate(40);
        EXPECT(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS);
    }
}

KEEP static void table(void)
{
    double sum = 0;
    FOR_CPU_SECONDS (0.4)
        for (int index = 1; index < 100000; index++)
            sum += pow(1.0 + index * 1e-7, 1.7) + sin(index); /* calls libm */
    sink = sum;
}

KEEP static void compute(double seconds)
{
    FOR_CPU_SECONDS (seconds)
        for (int index = 0; index < 100000; index++)
            sink = sink / 1.0000001 + 0.5;
}

KEEP static void library(void)
{
    table();
    compute(0.15);
    value++;
}

/* On rank 1, a call that nothing times stands beside even work. */
KEEP static void blocked(void)
{
    sem_t never;
    sem_init(&never, 0, 0);
    for (int step = 0; step < 25; step++) {
        struct timespec end;
        clock_gettime(CLOCK_REALTIME, &end);
        end.tv_nsec += rank * 40000000L;
        end = (struct timespec){end.tv_sec + end.tv_nsec / 1000000000, end.tv_nsec % 1000000000};
        while (sem_timedwait(&never, &end) != 0 && errno == EINTR)
            continue;
        compute(0.01);
        EXPECT(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS);
    }
}

/* Even work, but rank 0 sleeps a little before each piece. */
KEEP static void dozing(void)
{
    for (int step = 0; step < 6; step++) {
        if (rank == 0)
            usleep(1000);
        compute(0.06);
        EXPECT(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS);
    }
}

/* Rank 1 has work of its own in the function in which rank 0 polls. */
KEEP static void polling(void)
{
    if (rank == 1) {
        usleep(400000);
        MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        return;
    }
    for (int is_there = 0; !is_there; force(5))
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
    EXPECT(MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

KEEP static void faults(void)
{
    enum { BYTES = 1 << 20 };
    FOR_CPU_SECONDS (0.5) {
        char *fresh = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (int index = 0; index < BYTES; index += 16)
            ((volatile char *)fresh)[index] = 1;
        munmap(fresh, BYTES);
    }
}

static void *helper(void *is_over)
{
    while (!*(volatile int *)is_over)
        poll(NULL, 0, 50);
    return NULL;
}

KEEP static void idle_thread(void)
{
    int is_over = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, helper, &is_over);
    compute(0.3);
    *(volatile int *)&is_over = 1;
    pthread_join(thread, NULL);
}

static void *worker(void *unused)
{
    compute(0.4);
    return unused;
}

/* The main thread is blocked in a call that nothing times. */
KEEP static void busy_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
}

KEEP static void team(void)
{
#pragma omp parallel num_threads(2)
    {
        force(200);
        integrate(50);
    }
    value++;
}

KEEP static void endless(void)
{
    forward();
    force(300);
    raise(SIGKILL);
}

KEEP static void spinning(void)
{
    compute(1.5);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_ONE_OF(SCENARIO(stages), SCENARIO(rare), SCENARIO(library), SCENARIO(idle_thread),
               SCENARIO(busy_thread), SCENARIO(team), SCENARIO(endless), SCENARIO(phases),
               SCENARIO(blocked), SCENARIO(dozing), SCENARIO(polling), SCENARIO(faults),
               SCENARIO(spinning));
    return MPI_Finalize();
}
