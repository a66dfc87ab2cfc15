/* Ways to use a GPU, without MPI. Each prints "done" and ends with the status 7. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../scenario.h"
#include "runtime.h"

enum { STATUS = 7, US = 1000, MS = 1000000, THREADS = 4 };

static void simple(void)
{
    for (int round = 0; round < 10; round++)
        LAUNCH("work", NULL, 100L * US);
    cudaDeviceSynchronize();
}

static void memory(void)
{
    void *first, *second;
    cudaMalloc(&first, 1000);
    cudaMalloc(&second, 200);
    EXPECT(cudaMalloc(NULL, 1 << 20) != cudaSuccess);
    cudaFree(first);
    cudaFree(NULL);
    cudaMemcpyAsync(second, second, 30, cudaMemcpyDeviceToDevice, NULL);
    cudaMemcpyPeerAsync(second, 1, second, 0, 40, NULL);
    cudaDeviceSynchronize();
    cudaDeviceReset();
    cudaMalloc(&first, 1100);
}

/* A graph with two branches, through an event that is captured too. */
static void branches(void)
{
    cudaStream_t first, second;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&event);
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, first);
    LAUNCH("left", first, 2L * MS);
    cudaStreamWaitEvent(second, event, 0);
    LAUNCH("right", second, 3L * MS);
    cudaEventRecord(event, second);
    cudaStreamWaitEvent(first, event, 0);
    cudaStreamEndCapture(first, &graph);
    cudaGraphLaunch(graph, first);
    cudaGraphLaunch(graph, first);
    cudaEventRecord(event, first);
    cudaEventSynchronize(event);
}

static void queries(void)
{
    long count = 1;
    LAUNCH("work", NULL, 50L * MS);
    while (cudaStreamQuery(NULL) == cudaErrorNotReady)
        count++;
    for (int more = 0; more < 1000; more++, count++)
        cudaStreamQuery(NULL);
    printf("%ld\n", count);
}

KEEP static void *launch_many(void *unused)
{
    for (int round = 0; round < 2000; round++)
        LAUNCH("work", cudaStreamPerThread, US);
    cudaStreamSynchronize_ptsz(NULL);
    return NULL;
}

static void threads(void)
{
    pthread_t all[THREADS];
    for (int index = 0; index < THREADS; index++)
        pthread_create(&all[index], NULL, launch_many, NULL);
    for (int index = 0; index < THREADS; index++)
        pthread_join(all[index], NULL);
}

static void many_streams(void)
{
    for (int index = 0; index < 300; index++) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        LAUNCH("work", stream, 0);
    }
}

static void forks(void)
{
    simple();
    pid_t child = fork();
    if (!child)
        exit(5);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);
    simple();
}

static void unfinished(void)
{
    simple();
    LAUNCH("endless", NULL, 1000000L * MS);
}

/* The GPU is never idle, so CUPTI always has a record that is not complete. */
static void killed(void)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    LAUNCH("work", NULL, 20L * MS);
    for (int round = 0; round < 60; round++) {
        cudaEventRecord(event, NULL);
        LAUNCH("work", NULL, 20L * MS);
        cudaEventSynchronize(event);
    }
    raise(SIGKILL);
}

static void held(void)
{
    void *cupti = dlopen("libcupti.so.13", RTLD_NOW);
    EXPECT(cupti != NULL);
    int (*subscribe)(void **, void (*)(void), void *) = dlsym(cupti, "cuptiSubscribe");
    EXPECT(subscribe(&(void *){NULL}, abort, NULL) == 0);
    simple();
}

static void paused(void)
{
    void (*set_paused)(int) = dlsym(RTLD_DEFAULT, "waitline_set_paused");
    LAUNCH("before", NULL, MS);
    set_paused(1);
    LAUNCH("during", NULL, MS);
    set_paused(0);
    LAUNCH("after", NULL, MS);
    cudaDeviceSynchronize();
}

static void *outlive(void *unused)
{
    nap(50);
    puts("done");
    return NULL;
}

static void work_at_exit(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    simple();
    puts(sigismember(&blocked, SIGTERM) ? "deaf at exit" : "at exit");
}

static void main_ends_first(void)
{
    simple();
    atexit(work_at_exit);
    EXPECT(pthread_create(&(pthread_t){0}, NULL, outlive, NULL) == 0);
    pthread_exit(NULL);
}

static void two_queries(void)
{
    cudaStream_t idle;
    cudaStreamCreate(&idle);
    LAUNCH("work", NULL, 100 * MS);
    while (cudaStreamQuery(NULL))
        cudaStreamQuery(idle);
}

static void unused(void)
{
    EXPECT(!dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD));
}

/* Prints the nanoseconds of a launch, in the CPU time of all threads. */
static void launches(void)
{
    simple();
    double start = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    for (long round = 0; round < number; round++)
        LAUNCH("_Z6advectl", NULL, 0);
    nap(150);
    printf("ns %f\n", (seconds_of(CLOCK_PROCESS_CPUTIME_ID) - start) * 1e9 / (double)number);
    exit(0);
}

int main(int argc, char **argv)
{
    RUN_ONE_OF(SCENARIO(simple), SCENARIO(memory), SCENARIO(branches), SCENARIO(queries),
               SCENARIO(threads), SCENARIO(many_streams), SCENARIO(forks), SCENARIO(unfinished),
               SCENARIO(killed), SCENARIO(held), SCENARIO(paused), SCENARIO(unused),
               SCENARIO(launches), SCENARIO(main_ends_first), SCENARIO(two_queries));
    puts("done");
    return STATUS;
}
