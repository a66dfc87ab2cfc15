/* The stand-in's libcuda.so.1. See stand_in.h. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

struct tool driver_tool;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream default_stream = {7};
static uint32_t last_stream = 12;
static uint32_t last_correlation;
static uint64_t busy_until_ns;
static __thread int current_device;
static __thread int depth;
static __thread uint32_t correlation;
static __thread struct stream *threads_stream;

static void shut_down(void)
{
    driver_tool.is_shut_down = true;
}

static void start(void)
{
    atexit(shut_down);
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*inject)(void) = tool ? (int (*)(void))dlsym(tool, "InitializeInjection") : NULL;
    if (inject)
        inject();
}

int cuInit(unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, start);
}

int cuDriverGetVersion(int *version)
{
    *version = 13000;
    return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, size, "Stand-in GPU");
    return 0;
}

int cuDeviceGetUuid_v2(uint8_t *uuid, int device)
{
    memset(uuid, 0xa0 + device, 16);
    return 0;
}

/* What the runtime calls of the driver shares its correlation. */
void driver_enter(struct call *call)
{
    if (!depth++)
        correlation = __atomic_add_fetch(&last_correlation, 1, __ATOMIC_RELAXED);
    call->correlation = correlation;
    call->is_reported = driver_tool.call != NULL;
    if (call->is_reported)
        driver_tool.call(call, false);
}

int driver_leave(struct call *call)
{
    if (call->is_reported)
        driver_tool.call(call, true);
    depth--;
    return call->result;
}

void driver_set_device(int device)
{
    current_device = device;
    default_stream.device = device;
}

struct stream *driver_create_stream(void)
{
    struct stream *stream = calloc(1, sizeof *stream);
    stream->number = __atomic_add_fetch(&last_stream, 1, __ATOMIC_RELAXED);
    stream->device = current_device;
    return stream;
}

struct stream *driver_stream(struct stream *handle)
{
    if ((uintptr_t)handle == THREADS_STREAM)
        return threads_stream = threads_stream ? threads_stream : driver_create_stream();
    return handle ? handle : &default_stream;
}

static uint64_t later(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

/* The default stream waits for all others, and they for it. */
static void schedule(struct stream *stream, const struct work *all, int count)
{
    uint64_t start_ns =
        later(now_ns(), stream == &default_stream ? busy_until_ns : default_stream.busy_until_ns);
    for (int index = 0; index < count; index++) {
        struct work work = all[index];
        start_ns = work.is_branch ? start_ns : later(start_ns, stream->busy_until_ns);
        work.start_ns = start_ns;
        work.device = stream->device;
        work.stream = stream->number;
        work.correlation = correlation;
        stream->busy_until_ns = later(stream->busy_until_ns, start_ns + work.ns);
        busy_until_ns = later(busy_until_ns, stream->busy_until_ns);
        if (driver_tool.work)
            driver_tool.work(&work);
    }
}

void driver_submit(struct stream *handle, const struct work *all, int count)
{
    struct stream *stream = driver_stream(handle);
    struct graph *graph = stream->capture;
    pthread_mutex_lock(&lock);
    if (!graph)
        schedule(stream, all, count);
    for (int index = 0; graph && index < count && graph->count < MOST_NODES; index++) {
        graph->nodes[graph->count] = all[index];
        graph->nodes[graph->count++].is_branch = stream->has_joined;
        stream->has_joined = false;
    }
    pthread_mutex_unlock(&lock);
}

void driver_wait(uint64_t until_ns)
{
    for (uint64_t now; (now = now_ns()) < until_ns;)
        nanosleep(&(struct timespec){(time_t)((until_ns - now) / 1000000000),
                                     (long)((until_ns - now) % 1000000000)},
                  NULL);
}

int cuLaunchKernel(const char *name, struct stream *stream, uint64_t ns)
{
    struct call call = {CALL_cuLaunchKernel};
    driver_enter(&call);
    driver_submit(stream, &(struct work){KERNEL, name, 0, ns}, 1);
    return driver_leave(&call);
}

int cuCtxSynchronize(void)
{
    struct call call = {CALL_cuCtxSynchronize};
    driver_enter(&call);
    driver_wait(__atomic_load_n(&busy_until_ns, __ATOMIC_RELAXED));
    return driver_leave(&call);
}
