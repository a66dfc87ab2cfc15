/* The kernel's perf events, and the counters among them. All are per thread. */
#pragma once

#include "runtime/core/settings.h"

/*
 * Returns a descriptor, or a negative error. It counts user mode only: that needs no privilege, and
 * a signal then never interrupts a system call.
 */
int perf_open(uint32_t type, uint64_t config, uint64_t period);

struct counter_group {
    size_t count;
    int descriptors[MAX_COUNTERS];
    uint64_t ids[MAX_COUNTERS];
    uint64_t taken[MAX_COUNTERS];
};

/* Keeps those that this machine can count, and says which it cannot. */
void counters_choose(const struct counters *wanted);

void counters_open(struct counter_group *group);
void counters_close(struct counter_group *group);

/* What each has counted since the last call. */
void counters_take(struct counter_group *group, uint64_t counts[MAX_COUNTERS]);
