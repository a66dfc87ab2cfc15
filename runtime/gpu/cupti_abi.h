/*
 * What the runtime uses of NVIDIA's CUPTI and driver, so that the build needs no CUDA. A structure
 * is the start of NVIDIA's, which its later versions only extend. tests/programs/cuda/layout.c
 * holds all of this against the real headers.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    CUPTI_OK = 0,
    CUPTI_AT_END = 12,
    CUPTI_HELD = 39,

    CUPTI_DRIVER = 1, /* domains of callbacks */
    CUPTI_RUNTIME = 2,
    CUPTI_RESOURCE = 3,
    CUPTI_STATE = 6,

    CUPTI_CONTEXT_ENDS = 2, /* a resource's callback, and a state's */
    CUPTI_GIVES_UP = 1,

    CUPTI_AT_ENTRY = 0,
    CUPTI_FORCED = 1,
    CUPTI_MOST_RECORD_BYTES = 512,

    CUPTI_COPY = 1, /* kinds of records */
    CUPTI_SET = 2,
    CUPTI_KERNEL = 10,
    CUPTI_PEER_COPY = 22,

    CUPTI_HOST_TO_DEVICE = 1, /* kinds of copies */
    CUPTI_DEVICE_TO_HOST = 2,
    CUPTI_HOST_TO_ARRAY = 3,
    CUPTI_ARRAY_TO_HOST = 4,
    CUPTI_HOST_TO_HOST = 9,

    CUDA_LEGACY_STREAM = 1, /* handles */
    CUDA_THREADS_STREAM = 2,
};

struct cupti_call {
    uint32_t site;
    const char *function;
    const uintptr_t *arguments;
    const int *result;
    const char *symbol;
    void *context;
    uint32_t context_number;
    uint64_t *own_word;
    uint32_t correlation;
};

struct cupti_resource {
    void *context;
};

struct cupti_span {
    uint64_t start;
    uint64_t end;
};

struct cupti_place {
    uint32_t device;
    uint32_t context;
    uint32_t stream;
};

struct cupti_kernel {
    uint32_t kind;
    uint32_t configuration[3];
    struct cupti_span span;
    uint64_t completed;
    struct cupti_place place;
    uint32_t sizes[10];
    uint32_t correlation;
    int64_t grid;
    const char *name;
};

/* Of a copy, a copy between devices, or a memset. */
struct cupti_transfer {
    uint32_t kind;
    uint8_t copy_kind;
    uint64_t bytes;
    struct cupti_span span;
    struct cupti_place place;
    uint32_t correlation;         /* not of a copy between devices */
    uint32_t runtime_correlation; /* of a plain copy only */
    uint32_t peers[2];
    uint32_t peer_correlation;
};

typedef void cupti_callback(void *data, uint32_t domain, uint32_t id, const void *details);
typedef void cupti_lender(uint8_t **buffer, size_t *bytes, size_t *most_records);
typedef void cupti_taker(void *context, uint32_t stream, uint8_t *buffer, size_t bytes,
                         size_t used_bytes);

/* X(name, parameters). All return an int, which is 0 for success. */
#define CUPTI_FUNCTIONS(X)                                             \
    X(cuptiSubscribe, (void **, cupti_callback *, void *))             \
    X(cuptiUnsubscribe, (void *))                                      \
    X(cuptiEnableCallback, (uint32_t, void *, uint32_t, uint32_t))     \
    X(cuptiGetCallbackName, (uint32_t, uint32_t, const char **))       \
    X(cuptiGetResultString, (int, const char **))                      \
    X(cuptiGetStreamIdEx, (void *, uintptr_t, uint8_t, uint32_t *))    \
    X(cuptiActivityRegisterTimestampCallback, (uint64_t(*)(void)))     \
    X(cuptiActivityRegisterCallbacks, (cupti_lender *, cupti_taker *)) \
    X(cuptiActivityEnable, (uint32_t))                                 \
    X(cuptiActivityDisable, (uint32_t))                                \
    X(cuptiActivityFlushAll, (uint32_t))                               \
    X(cuptiActivityGetNextRecord, (uint8_t *, size_t, void **))        \
    X(cuptiActivityGetNumDroppedRecords, (void *, uint32_t, size_t *))

#define CUDA_DRIVER_FUNCTIONS(X)           \
    X(cuDriverGetVersion, (int *))         \
    X(cuDeviceGet, (int *, int))           \
    X(cuDeviceGetName, (char *, int, int)) \
    X(cuDeviceGetUuid_v2, (uint8_t *, int))

/*
 * X(function, what, member, its place in words) for the arguments that are read. A function's name
 * has its version, since another version may have other arguments.
 */
#define CUDA_ARGUMENTS(X)                                      \
    X(cudaStreamSynchronize_v3020, STREAM, stream, 0)          \
    X(cudaStreamQuery_v3020, STREAM, stream, 0)                \
    X(cudaStreamWaitEvent_v3020, STREAM, stream, 0)            \
    X(cudaStreamWaitEvent_v3020, EVENT, event, 1)              \
    X(cudaStreamBeginCapture_v10000, STREAM, stream, 0)        \
    X(cudaStreamBeginCaptureToGraph_v12030, STREAM, stream, 0) \
    X(cudaStreamEndCapture_v10000, STREAM, stream, 0)          \
    X(cudaEventRecord_v3020, EVENT, event, 0)                  \
    X(cudaEventRecord_v3020, STREAM, stream, 1)                \
    X(cudaEventRecordWithFlags_v11010, EVENT, event, 0)        \
    X(cudaEventRecordWithFlags_v11010, STREAM, stream, 1)      \
    X(cudaEventSynchronize_v3020, EVENT, event, 0)             \
    X(cudaEventQuery_v3020, EVENT, event, 0)                   \
    X(cudaMalloc_v3020, RESULT, devPtr, 0)                     \
    X(cudaMalloc_v3020, BYTES, size, 1)                        \
    X(cudaMallocManaged_v6000, RESULT, devPtr, 0)              \
    X(cudaMallocManaged_v6000, BYTES, size, 1)                 \
    X(cudaMallocPitch_v3020, RESULT, devPtr, 0)                \
    X(cudaMallocPitch_v3020, PITCH, pitch, 1)                  \
    X(cudaMallocPitch_v3020, ROWS, height, 3)                  \
    X(cudaMalloc3D_v3020, RESULT, pitchedDevPtr, 0)            \
    X(cudaMalloc3D_v3020, BYTES, extent.width, 1)              \
    X(cudaMalloc3D_v3020, ROWS, extent.height, 2)              \
    X(cudaMalloc3D_v3020, LAYERS, extent.depth, 3)             \
    X(cudaMallocAsync_v11020, RESULT, devPtr, 0)               \
    X(cudaMallocAsync_v11020, BYTES, size, 1)                  \
    X(cudaMallocAsync_v11020, STREAM, hStream, 2)              \
    X(cudaMallocFromPoolAsync_v11020, RESULT, ptr, 0)          \
    X(cudaMallocFromPoolAsync_v11020, BYTES, size, 1)          \
    X(cudaMallocFromPoolAsync_v11020, STREAM, stream, 3)       \
    X(cudaFree_v3020, ADDRESS, devPtr, 0)                      \
    X(cudaFreeAsync_v11020, ADDRESS, devPtr, 0)                \
    X(cudaFreeAsync_v11020, STREAM, hStream, 1)                \
    X(cuStreamSynchronize, STREAM, hStream, 0)                 \
    X(cuStreamQuery, STREAM, hStream, 0)                       \
    X(cuStreamWaitEvent, STREAM, hStream, 0)                   \
    X(cuStreamWaitEvent, EVENT, hEvent, 1)                     \
    X(cuStreamBeginCapture_v2, STREAM, hStream, 0)             \
    X(cuStreamBeginCaptureToGraph, STREAM, hStream, 0)         \
    X(cuStreamEndCapture, STREAM, hStream, 0)                  \
    X(cuEventRecord, EVENT, hEvent, 0)                         \
    X(cuEventRecord, STREAM, hStream, 1)                       \
    X(cuEventRecordWithFlags, EVENT, hEvent, 0)                \
    X(cuEventRecordWithFlags, STREAM, hStream, 1)              \
    X(cuEventSynchronize, EVENT, hEvent, 0)                    \
    X(cuEventQuery, EVENT, hEvent, 0)                          \
    X(cuMemAlloc_v2, RESULT, dptr, 0)                          \
    X(cuMemAlloc_v2, BYTES, bytesize, 1)                       \
    X(cuMemAllocManaged, RESULT, dptr, 0)                      \
    X(cuMemAllocManaged, BYTES, bytesize, 1)                   \
    X(cuMemAllocPitch_v2, RESULT, dptr, 0)                     \
    X(cuMemAllocPitch_v2, PITCH, pPitch, 1)                    \
    X(cuMemAllocPitch_v2, ROWS, Height, 3)                     \
    X(cuMemAllocAsync, RESULT, dptr, 0)                        \
    X(cuMemAllocAsync, BYTES, bytesize, 1)                     \
    X(cuMemAllocAsync, STREAM, hStream, 2)                     \
    X(cuMemAllocFromPoolAsync, RESULT, dptr, 0)                \
    X(cuMemAllocFromPoolAsync, BYTES, bytesize, 1)             \
    X(cuMemAllocFromPoolAsync, STREAM, hStream, 3)             \
    X(cuMemCreate, RESULT, handle, 0)                          \
    X(cuMemCreate, BYTES, size, 1)                             \
    X(cuMemFree_v2, ADDRESS, dptr, 0)                          \
    X(cuMemFreeAsync, ADDRESS, dptr, 0)                        \
    X(cuMemFreeAsync, STREAM, hStream, 1)                      \
    X(cuMemRelease, ADDRESS, handle, 0)
