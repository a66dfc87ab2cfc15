/* Who this process is within its job, as the launcher's environment tells before MPI starts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct launch {
    uint64_t job; /* the same on every rank, and different for every job */
    uint32_t rank;
    uint32_t size; /* 0 if the launcher does not say */
    bool has_launcher;
    bool has_several_programs;
};

struct launch launch_read(void);
