/* The kernel's perf events: the clock that drives sampling, and counters. All are per thread. */
#pragma once

#include <sys/types.h>

#include "runtime/core/settings.h"

/* Signals the calling thread as it uses CPU time: by a perf event, or else by a timer. */
struct ticker {
    void *mapping; /* keeps the perf event alive without a descriptor */
    int timer;     /* the kernel's id plus one */
};

void ticker_start(struct ticker *ticker, uint32_t hz, int signal);

/* Signals another thread when it next runs. */
void ticker_signal_once(pid_t tid, int signal);

/* Any thread may call this, and more than once. */
void ticker_stop(struct ticker *ticker);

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
