/* Jobs that end badly. Each rank first completes ten steps. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "scenario.h"

#define WORLD MPI_COMM_WORLD

static int rank;
static int ranks;
static int data;
static volatile long sink;

KEEP static void tiny(void)
{
    sink++;
}

KEEP static void step(void)
{
    for (int count = 0; count < 20; count++)
        tiny();
    MPI_Sendrecv_replace(&data, 1, MPI_INT, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks, 0,
                         WORLD, MPI_STATUS_IGNORE);
}

/* Tells the test how far this rank has come. */
static void report(long steps)
{
    static int file;
    char name[32];
    snprintf(name, sizeof name, "progress.%d", rank);
    if (!file)
        file = open(name, O_WRONLY | O_CREAT, 0666);
    long facts[] = {getpid(), steps};
    EXPECT(pwrite(file, facts, sizeof facts, 0) == sizeof facts);
}

static void on_segfault(int signal)
{
    _exit(write(STDOUT_FILENO, "own handler\n", 12) == 12 ? 9 : 1);
}

KEEP static void fail(void)
{
    if (number == 0)
        MPI_Abort(WORLD, 7);
    if (number == 1)
        signal(SIGSEGV, on_segfault);
    if (number == 3)
        _exit(4);
    if (number == 4)
        exit(6);
    raise(number == 5 ? SIGKILL : SIGSEGV);
}

static void fails(void)
{
    if (rank == 1)
        fail();
    MPI_Recv(&data, 1, MPI_INT, 1, 5, WORLD, MPI_STATUS_IGNORE);
}

static void cycle(void)
{
    report(10);
    MPI_Recv(&data, 1, MPI_INT, (rank + 1) % ranks, 42, WORLD, MPI_STATUS_IGNORE);
}

static void request_cycle(void)
{
    MPI_Request request;
    report(10);
    MPI_Irecv(&data, 1, MPI_INT, (rank + 1) % ranks, 42, WORLD, &request);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

static void skipped_barrier(void)
{
    report(10);
    if (rank != 2)
        MPI_Barrier(WORLD);
}

static void other_operation(void)
{
    report(10);
    if (rank == 1)
        MPI_Barrier(WORLD);
    else
        MPI_Allreduce(MPI_IN_PLACE, &data, 1, MPI_INT, MPI_SUM, WORLD);
}

/* The ranks of this communicator run backwards. */
static void other_root(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    report(10);
    MPI_Bcast(&data, 1, MPI_INT, rank, reversed);
}

/* Rank 1's message is small, so it goes on: to a barrier, or else to MPI_Finalize. */
static void gone_on(void)
{
    report(10);
    if (rank == 1)
        MPI_Reduce(&rank, &data, 1, MPI_INT, MPI_SUM, 0, WORLD);
    else
        MPI_Bcast(&data, 1, MPI_INT, 1, WORLD);
    if (number)
        MPI_Barrier(WORLD);
}

static void other_form(void)
{
    MPI_Request request;
    MPI_Comm copy;
    report(10);
    if (rank == 1) {
        MPI_Ibarrier(WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Comm_split(WORLD, 0, 0, &copy);
    }
}

static void steps(void)
{
    for (long count = 10; count < number; count++) {
        step();
        report(count + 1);
    }
}

/* Runs until the file "stop" appears. */
static void endless(void)
{
    for (int stops = 0; !stops;) {
        nap(rank == 0 ? 10 : 0);
        step();
        report(0);
        stops = access("stop", F_OK) == 0;
        MPI_Bcast(&stops, 1, MPI_INT, 0, WORLD);
    }
}

static void quiet(void)
{
    for (long count = 10; count < number; count++)
        step();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    for (int count = 0; count < 10; count++)
        step();
    MPI_Barrier(WORLD);
    RUN_ONE_OF(SCENARIO(fails), SCENARIO(cycle), SCENARIO(request_cycle), SCENARIO(skipped_barrier),
               SCENARIO(other_operation), SCENARIO(other_root), SCENARIO(gone_on),
               SCENARIO(other_form), SCENARIO(steps), SCENARIO(endless), SCENARIO(quiet));
    MPI_Finalize();
    printf("finished\n");
    return 0;
}
