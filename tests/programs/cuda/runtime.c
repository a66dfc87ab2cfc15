/*
 * The stand-in's runtime API, which is linked into a program as NVIDIA's is. It also serves code
 * from `nvcc -cudart none`. See stand_in.h.
 */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

enum { BYTES_PER_NS = 10, MOST_KERNELS = 16, NS_WITHOUT_ARGUMENTS = 1000000 };

/* As in NVIDIA's, the function itself asks the driver for each report. */
#define ENTER(name, ...)                             \
    struct call call = {CALL_##name, {__VA_ARGS__}}; \
    cuInit(0);                                       \
    driver_enter(&call)
#define WORD(value) ((uintptr_t)(value))

static struct {
    const void *stub;
    const char *name;
} kernels[MOST_KERNELS];
static int kernel_count;
static __thread cudaStream_t configured_stream;

int cudaSetDevice(int device)
{
    driver_set_device(device);
    return cuInit(0);
}

int cudaGetLastError(void)
{
    return 0;
}

int cudaDeviceSynchronize(void)
{
    ENTER(cudaDeviceSynchronize_v3020, 0);
    cuCtxSynchronize();
    return driver_leave(&call);
}

int cudaDeviceReset(void)
{
    ENTER(cudaDeviceReset_v3020, 0);
    if (driver_tool.end_context)
        driver_tool.end_context();
    return driver_leave(&call);
}

int cudaMalloc(void **address, size_t bytes)
{
    ENTER(cudaMalloc_v3020, WORD(address), bytes);
    if (address)
        *address = malloc(1);
    call.result = address ? 0 : INVALID_VALUE;
    return driver_leave(&call);
}

int cudaMallocHost(void **address, size_t bytes)
{
    ENTER(cudaMallocHost_v3020, WORD(address), bytes);
    *address = malloc(bytes);
    return driver_leave(&call);
}

int cudaFree(void *address)
{
    ENTER(cudaFree_v3020, WORD(address));
    free(address);
    return driver_leave(&call);
}

static void transfer(cudaStream_t stream, enum work_kind kind, size_t bytes)
{
    driver_submit(stream, &(struct work){kind, NULL, bytes, bytes / BYTES_PER_NS}, 1);
}

int cudaMemset(void *address, int value, size_t bytes)
{
    ENTER(cudaMemset_v3020, WORD(address));
    transfer(NULL, SET, bytes);
    return driver_leave(&call);
}

int cudaMemcpy(void *to, const void *from, size_t bytes, int kind)
{
    ENTER(cudaMemcpy_v3020, WORD(to), WORD(from), bytes);
    transfer(NULL, TO_DEVICE + kind - cudaMemcpyHostToDevice, bytes);
    driver_wait(driver_stream(NULL)->busy_until_ns);
    return driver_leave(&call);
}

int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, cudaStream_t stream)
{
    ENTER(cudaMemcpyAsync_v3020, WORD(to), WORD(from), bytes);
    transfer(stream, TO_DEVICE + kind - cudaMemcpyHostToDevice, bytes);
    return driver_leave(&call);
}

int cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                        cudaStream_t stream)
{
    ENTER(cudaMemcpyPeerAsync_v4000, WORD(to));
    transfer(stream, TO_PEER, bytes);
    return driver_leave(&call);
}

int cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                     cudaStream_t stream)
{
    ENTER(cudaLaunchKernel_v7000, WORD(kernel));
    const char *name = kernel;
    for (int index = 0; index < kernel_count; index++)
        name = kernels[index].stub == kernel ? kernels[index].name : name;
    bool has_arguments = name[0] != '_' || name[strlen(name) - 1] != 'v';
    cuLaunchKernel(name, stream, has_arguments ? *(long *)arguments[0] : NS_WITHOUT_ARGUMENTS);
    return driver_leave(&call);
}

int cudaStreamCreate(cudaStream_t *stream)
{
    ENTER(cudaStreamCreate_v3020, WORD(stream));
    *stream = driver_create_stream();
    return driver_leave(&call);
}

int cudaStreamSynchronize(cudaStream_t stream)
{
    ENTER(cudaStreamSynchronize_v3020, WORD(stream));
    driver_wait(driver_stream(stream)->busy_until_ns);
    return driver_leave(&call);
}

int cudaStreamSynchronize_ptsz(cudaStream_t stream)
{
    ENTER(cudaStreamSynchronize_ptsz_v7000, WORD(stream));
    driver_wait(driver_stream(stream ? stream : cudaStreamPerThread)->busy_until_ns);
    return driver_leave(&call);
}

int cudaStreamQuery(cudaStream_t stream)
{
    ENTER(cudaStreamQuery_v3020, WORD(stream));
    call.result = now_ns() < driver_stream(stream)->busy_until_ns ? NOT_READY : 0;
    return driver_leave(&call);
}

int cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    ENTER(cudaStreamWaitEvent_v3020, WORD(stream), WORD(event));
    struct stream *waiter = driver_stream(stream);
    if (event->capture && !waiter->capture) {
        waiter->capture = event->capture;
        waiter->has_joined = true;
    } else if (!event->capture && event->ns > waiter->busy_until_ns) {
        waiter->busy_until_ns = event->ns;
    }
    return driver_leave(&call);
}

int cudaEventCreate(cudaEvent_t *event)
{
    *event = calloc(1, sizeof **event);
    return cuInit(0);
}

int cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    ENTER(cudaEventRecord_v3020, WORD(event), WORD(stream));
    *event = (struct event){driver_stream(stream)->busy_until_ns, driver_stream(stream)->capture};
    return driver_leave(&call);
}

int cudaEventSynchronize(cudaEvent_t event)
{
    ENTER(cudaEventSynchronize_v3020, WORD(event));
    driver_wait(event->ns);
    return driver_leave(&call);
}

int cudaStreamBeginCapture(cudaStream_t stream, int mode)
{
    ENTER(cudaStreamBeginCapture_v10000, WORD(stream));
    stream->capture = calloc(1, sizeof *stream->capture);
    return driver_leave(&call);
}

int cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    ENTER(cudaStreamEndCapture_v10000, WORD(stream), WORD(graph));
    *graph = stream->capture;
    stream->capture = NULL;
    return driver_leave(&call);
}

int cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags)
{
    *executable = graph;
    return 0;
}

int cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream)
{
    ENTER(cudaGraphLaunch_v10000, WORD(graph), WORD(stream));
    driver_submit(stream, graph->nodes, graph->count);
    return driver_leave(&call);
}

/* What nvcc's code calls. */

void *__cudaRegisterFatBinary(void *binary)
{
    return kernels;
}

void __cudaRegisterFatBinaryEnd(void *handle)
{
}

void __cudaUnregisterFatBinary(void *handle)
{
}

char __cudaInitModule(void *handle)
{
    return 1;
}

void __cudaRegisterFunction(void *handle, const void *stub, const char *function, const char *name)
{
    kernels[kernel_count].stub = stub;
    kernels[kernel_count++].name = name;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    configured_stream = stream;
    return 0;
}

int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, cudaStream_t *stream)
{
    *stream = configured_stream;
    return 0;
}

int __cudaGetKernel(const void **kernel, const void *stub)
{
    *kernel = stub;
    return 0;
}

int __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                       cudaStream_t stream) __attribute__((alias("cudaLaunchKernel")));
