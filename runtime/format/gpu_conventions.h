/* How a GPU's work stands in OTF2, by name. The writer and the analyzer's reader share these. */
#pragma once

/* Attributes. Of a host's call, they stand on its Enter or on its Leave. */
enum {
    GPU_STREAM,    /* a location: where the call launches or records, or for which it waits */
    GPU_EVENT,     /* unsigned: the event that it records, or that it or its stream waits for */
    GPU_LAUNCH,    /* unsigned: the same on a call and on all that it launched */
    GPU_ALLOCATED, /* these two: bytes of the device's memory */
    GPU_FREED,
    GPU_ATTRIBUTE_COUNT
};

/* All but the launch are Score-P's. */
static const char *const gpu_attribute_names[GPU_ATTRIBUTE_COUNT] = {
    [GPU_STREAM] = "CUDA_STREAM_REF",  [GPU_EVENT] = "CUDA_EVENT_REF",
    [GPU_LAUNCH] = "waitline::launch", [GPU_ALLOCATED] = "ALLOCATION_SIZE",
    [GPU_FREED] = "DEALLOCATION_SIZE",
};

/* Properties of a stream's location. */
#define STREAM_DEVICE "waitline::device"       /* a string that all its ranks have alike: a UUID */
#define STREAM_MODEL "waitline::device model"  /* a string */
#define STREAM_NODE_GPUS "waitline::node GPUs" /* unsigned: how many the job may use there */
