/* Which functions of CUDA's runtime and driver are recorded, and what their arguments tell. */
#pragma once

#include "runtime/gpu/cupti_abi.h"
#include "runtime/gpu/vendor.h"

enum cuda_argument {
    ARGUMENT_STREAM,
    ARGUMENT_EVENT,
    ARGUMENT_ADDRESS,
    ARGUMENT_RESULT, /* points to the address */
    ARGUMENT_BYTES,
    ARGUMENT_PITCH, /* points to the bytes */
    ARGUMENT_ROWS,
    ARGUMENT_LAYERS,
    ARGUMENT_KINDS
};

struct cuda_function {
    struct gpu_function common;
    bool has_threads_stream;        /* its default stream is the calling thread's own */
    bool ends_context;              /* its records must be taken before */
    uint8_t places[ARGUMENT_KINDS]; /* in words, from 1; 0 if it has no such argument */
};

/* By CUPTI's name for it, such as cudaMemcpy_ptds_v7000. Returns false if it is not recorded. */
bool cuda_function_init(struct cuda_function *function, const char *symbol);

/* At the end of a call. */
struct gpu_outcome cuda_function_outcome(const struct cuda_function *function,
                                         const struct cupti_call *call);
