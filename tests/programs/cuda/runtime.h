/* The stand-in's part of CUDA's runtime API, for programs in C. */
#pragma once

#include <stddef.h>

typedef struct stream *cudaStream_t;
typedef struct event *cudaEvent_t;
typedef struct graph *cudaGraph_t;
typedef struct graph *cudaGraphExec_t;

typedef struct {
    unsigned x, y, z;
} dim3;

enum { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum { cudaSuccess = 0, cudaErrorNotReady = 600, cudaStreamCaptureModeGlobal = 0 };

#define cudaStreamPerThread ((cudaStream_t)2)

/* For `kernel<<<1, 1, 0, stream>>>(ns)`. A kernel is known by its mangled name. */
#define LAUNCH(kernel, stream, ns) \
    cudaLaunchKernel(kernel, (dim3){1}, (dim3){1}, (void *[]){&(long){ns}}, 0, stream)

int cudaSetDevice(int device);
int cudaDeviceSynchronize(void);
int cudaDeviceReset(void);
int cudaMalloc(void **address, size_t bytes);
int cudaMallocHost(void **address, size_t bytes);
int cudaFree(void *address);
int cudaMemset(void *address, int value, size_t bytes);
int cudaMemcpy(void *to, const void *from, size_t bytes, int kind);
int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, cudaStream_t stream);
int cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                        cudaStream_t stream);
int cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                     cudaStream_t stream);
int cudaStreamCreate(cudaStream_t *stream);
int cudaStreamSynchronize(cudaStream_t stream);
int cudaStreamSynchronize_ptsz(cudaStream_t stream);
int cudaStreamQuery(cudaStream_t stream);
int cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
int cudaEventCreate(cudaEvent_t *event);
int cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
int cudaEventSynchronize(cudaEvent_t event);
int cudaStreamBeginCapture(cudaStream_t stream, int mode);
int cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
int cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags);
int cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream);
