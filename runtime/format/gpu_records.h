/* The records of a rank that uses GPUs. See records.h. */
#pragma once

#include "runtime/format/records.h"

enum {
    GPU_CHUNK_THREAD = 1 << 30, /* no thread has this id: its chunks hold the work of all streams */
    MOST_GPU_STREAMS = 256,     /* a device's further streams are pooled */
    MOST_GPU_LANES = 128,
};

#define POOLED_STREAMS UINT32_MAX
#define MEMSET_KERNEL_NAME "[memset]"

enum gpu_state {
    GPU_RECORDED,
    GPU_NO_LIBRARY, /* the vendor's library for tools was not found */
    GPU_HELD,       /* another tool has it */
    GPU_FAILED,     /* it refused, or gave up while the program ran */
    GPU_STATES
};

/* One for the rank. */
struct gpu_record {
    struct record header;
    uint32_t state;
    uint32_t latest;                  /* which of `readings` is whole and newest */
    struct clock_reading readings[2]; /* with the process's start, they turn `steady_ns` to ticks */
    uint64_t peak_bytes;              /* allocated at once, on all of its devices together */
    uint64_t dropped;                 /* kernels and copies that were lost, or had no times */
    uint64_t chunks;                  /* how many it has begun */
    char problem[256];                /* why it is not GPU_RECORDED, as a clause */
};

struct gpu_device {
    char uuid[48]; /* these two are "" if they are not known */
    char model[96];
};

struct gpu_stream_record {
    struct record header;
    uint32_t id;
    uint32_t device; /* these three are the vendor's numbers */
    uint32_t context;
    uint32_t number;    /* or POOLED_STREAMS */
    uint32_t node_gpus; /* that the job may use on the node, or 0 */
    uint32_t unused;
    char name[40]; /* of its first location */
    struct gpu_device identity;
};

enum gpu_work_kind {
    GPU_KERNEL,
    GPU_COPY_TO_DEVICE,
    GPU_COPY_TO_HOST,
    GPU_COPY_ON_DEVICES, /* within one, or between two */
    GPU_WORK_KINDS
};

/* One kernel, or one direction of copies, on one stream. */
struct gpu_work_record {
    struct record header;
    uint32_t id;
    uint32_t stream;
    uint32_t kind;
    uint32_t region; /* NO_ID for copies */
    uint64_t visits;
    uint64_t bytes; /* that were copied, or set */
    uint64_t ns;
    uint64_t ticks; /* set by the writer */
};

/*
 * A stream's location in the trace. Work that overlaps other work of its stream has further ones,
 * the lanes. Locations are numbered on from the rank's threads, in the order of these records.
 */
struct gpu_location_record {
    struct record header;
    uint32_t stream;
    uint32_t lane;
    uint64_t events;
    uint64_t event_bytes;
    uint64_t event_checksum;
};
