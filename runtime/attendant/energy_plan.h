/* What a rank has seen of its node's energy counters, and the room that it has made for them. */
#pragma once

#include "runtime/format/energy.h"

/* Under the root. */
#define CRAY_FOLDER "/sys/cray/pm_counters"
#define RAPL_ZONES "/sys/class/powercap/intel-rapl:"

enum { ENERGY_ROOT_BYTES = 1024, MOST_FILE_COUNTERS = 4, MOST_GPUS = 16 };

/* The offsets are of unpublished records in the state file. Each list ends at a 0, or when full. */
struct energy_plan {
    char root[ENERGY_ROOT_BYTES];
    uint32_t visible_gpus;
    uint64_t file_offsets[MOST_FILE_COUNTERS];
    uint64_t gpu_offsets[MOST_GPUS];
};
