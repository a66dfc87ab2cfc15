/*
 * The benchmark's small loops. Each prints its nanoseconds for one round.
 *
 * Usage: calls calls|clock|deep|messages|queries ROUNDS
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static volatile long sink;

__attribute__((noinline)) static void callee(void)
{
    sink = 1;
}

__attribute__((noinline)) static void call_often(long rounds)
{
    for (long round = 0; round < rounds; round++)
        callee();
}

__attribute__((noinline)) static void read_clock_twice(long rounds)
{
    for (long round = 0; round < 2 * rounds; round++)
        sink = (long)__builtin_ia32_rdtsc();
}

/* A loop whose speed hardly varies, below twenty frames. */
// NOLINTNEXTLINE(misc-no-recursion)
__attribute__((noinline)) static void descend(long rounds, int depth)
{
    if (depth)
        descend(rounds, depth - 1);
    long value = sink;
    for (long round = 0; !depth && round < rounds; round++)
        value = (value * value + round) % 1000003;
    sink = value;
}

static void compute_deep_down(long rounds)
{
    descend(rounds, 20);
}

#ifdef WITH_MPI
__attribute__((noinline)) static void ask_rank(long rounds)
{
    for (long round = 0; round < rounds; round++)
        MPI_Comm_rank(MPI_COMM_WORLD, &(int){0});
}

__attribute__((noinline)) static void send_to_self(long rounds)
{
    int data[2] = {0};
    MPI_Request requests[2];
    for (long round = 0; round < rounds; round++) {
        MPI_Irecv(&data[0], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
        MPI_Isend(&data[1], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}
#endif

static void measure(void (*loop)(long), long rounds)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    loop(rounds);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double ns = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    printf("ns %.3f\n", ns / (double)(rounds ? rounds : 1));
}

static const struct {
    const char *name;
    void (*loop)(long);
} loops[] = {
    {"calls", call_often},      {"clock", read_clock_twice}, {"deep", compute_deep_down},
#ifdef WITH_MPI
    {"messages", send_to_self}, {"queries", ask_rank},
#endif
};

int main(int argc, char **argv)
{
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    for (size_t index = 0; argc == 3 && index < sizeof loops / sizeof *loops; index++)
        if (strcmp(argv[1], loops[index].name) == 0)
            measure(loops[index].loop, strtol(argv[2], NULL, 10));
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
