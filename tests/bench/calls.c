/*
 * The benchmark's small loops. Each prints its nanoseconds for one round.
 *
 * Usage: calls calls|clock|messages ROUNDS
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

#ifdef WITH_MPI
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

int main(int argc, char **argv)
{
    long rounds = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    if (rounds && strcmp(argv[1], "messages") == 0) {
        measure(send_to_self, rounds);
        rounds = 0;
    }
    MPI_Finalize();
#endif
    if (rounds)
        measure(strcmp(argv[1], "clock") == 0 ? read_clock_twice : call_often, rounds);
    return 0;
}
