/* Finding NVIDIA's libraries, and their functions. */
#pragma once

#include <stdbool.h>

#include "runtime/gpu/cupti_abi.h"

#define CUDA_DRIVER_NAME "libcuda.so"

struct cuda_libraries {
#define X(name, parameters) int(*name) parameters;
    CUPTI_FUNCTIONS(X)
    CUDA_DRIVER_FUNCTIONS(X) /* any of these may be NULL */
#undef X
};

extern struct cuda_libraries cuda;

/* Returns false, having told why, if there is no CUPTI to use. */
bool cuda_libraries_load(void);
