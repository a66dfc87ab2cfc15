/*
 * A stand-in for CUDA, in NVIDIA's three parts: runtime.c is linked into a program, driver.c is
 * libcuda.so.1 and cupti.c is libcupti.so.13. This is what they know of each other.
 *
 * Nothing runs on its GPU. A stream only notes until when it is busy, so the times of its work are
 * exact: a kernel takes the nanoseconds in its first argument, and a copy 1 ns for 10 bytes.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* X(domain, CUPTI's name, its id) */
#define CALLBACKS(X)                                  \
    X(RUNTIME, cudaMalloc_v3020, 20)                  \
    X(RUNTIME, cudaFree_v3020, 22)                    \
    X(RUNTIME, cudaMallocHost_v3020, 25)              \
    X(RUNTIME, cudaMemcpy_v3020, 31)                  \
    X(RUNTIME, cudaMemcpyAsync_v3020, 41)             \
    X(RUNTIME, cudaMemset_v3020, 49)                  \
    X(RUNTIME, cudaStreamCreate_v3020, 129)           \
    X(RUNTIME, cudaStreamSynchronize_v3020, 131)      \
    X(RUNTIME, cudaStreamQuery_v3020, 132)            \
    X(RUNTIME, cudaEventRecord_v3020, 135)            \
    X(RUNTIME, cudaEventSynchronize_v3020, 137)       \
    X(RUNTIME, cudaStreamWaitEvent_v3020, 147)        \
    X(RUNTIME, cudaMemcpyPeerAsync_v4000, 161)        \
    X(RUNTIME, cudaDeviceReset_v3020, 164)            \
    X(RUNTIME, cudaDeviceSynchronize_v3020, 165)      \
    X(RUNTIME, cudaLaunchKernel_v7000, 211)           \
    X(RUNTIME, cudaStreamSynchronize_ptsz_v7000, 239) \
    X(RUNTIME, cudaGraphLaunch_v10000, 311)           \
    X(RUNTIME, cudaStreamBeginCapture_v10000, 315)    \
    X(RUNTIME, cudaStreamEndCapture_v10000, 319)      \
    X(DRIVER, cuCtxSynchronize, 17)                   \
    X(DRIVER, cuLaunchKernel, 307)

enum { DRIVER = 1, RUNTIME = 2, RESOURCE = 3, DOMAINS };

enum callback {
#define X(domain, name, id) CALL_##name = (domain) << 16 | (id),
    CALLBACKS(X)
#undef X
};

enum { NOT_READY = 600, INVALID_VALUE = 1, THREADS_STREAM = 2, MOST_NODES = 8 };

struct call {
    enum callback callback;
    uintptr_t arguments[8];
    int result;
    uint32_t correlation;
    bool is_reported;
};

enum work_kind { KERNEL, SET, TO_DEVICE, TO_HOST, ON_DEVICE, TO_PEER };

struct work {
    enum work_kind kind;
    const char *name;
    uint64_t bytes;
    uint64_t ns;
    bool is_branch; /* in a graph: it starts with the work before it */
    uint64_t start_ns;
    uint32_t device;
    uint32_t stream;
    uint32_t correlation;
};

struct graph {
    int count;
    struct work nodes[MOST_NODES];
};

struct stream {
    uint32_t number;
    uint32_t device;
    uint64_t busy_until_ns;
    struct graph *capture;
    bool has_joined; /* its next captured work is a branch */
};

struct event {
    uint64_t ns;
    struct graph *capture;
};

/* Filled in by CUPTI. */
extern struct tool {
    void (*call)(struct call *call, bool is_exit);
    void (*work)(const struct work *work);
    void (*end_context)(void);
    bool is_shut_down;
} driver_tool;

static inline uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Their arguments are not NVIDIA's. */
#ifndef REAL_HEADERS
int cuInit(unsigned flags);
int cuLaunchKernel(const char *name, struct stream *stream, uint64_t ns);
int cuCtxSynchronize(void);
#endif

void driver_enter(struct call *call);
int driver_leave(struct call *call);
void driver_set_device(int device);
struct stream *driver_create_stream(void);
struct stream *driver_stream(struct stream *handle);
void driver_submit(struct stream *handle, const struct work *all, int count);
void driver_wait(uint64_t until_ns);
