/*
 * The GPUs' meter: a process that reads NVML whenever a monitor asks. That library can take seconds
 * to start, hang with its driver or crash, so neither the rank nor its monitor loads it.
 */
#pragma once

#include <stdbool.h>

#include "runtime/attendant/energy_plan.h"

#define GPU_METER_ARGUMENT "gpus"

/* The meter's socket. A question is one bool, the monitor's `clock_is_counter`. */
enum { GPU_METER_SOCKET = 3 };

struct gpu_answer {
    uint32_t faults; /* of the GPUs that are not listed */
    uint32_t count;
    struct gpu_reading {
        char uuid[ENERGY_NAME_BYTES];
        uint32_t faults;
        uint64_t millijoules;
        struct clock_reading time;
    } gpus[MOST_GPUS];
};

/* The attendant's task. It returns when the socket is closed. */
void gpu_meter_serve(void);
