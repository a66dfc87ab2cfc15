/*
 * Each rank's core times set against its waits. Only its main thread and its OpenMP threads count:
 * nothing tells whether the run has to wait for any other.
 */
#pragma once

#include "analyzer/run/run.h"

struct core_use {
    bool is_known;
    uint32_t host;
    const struct core_set *cores; /* these two: of its main thread */
    double seconds;
    double loop_seconds;      /* likewise; may be 0 */
    double most_loop_seconds; /* these three: over its threads that have a figure */
    double all_loop_seconds;
    uint32_t loop_count;
    double working_seconds;  /* of those, what the values show as no wait for another rank */
    double asleep_seconds;   /* by its main thread's own wish, outside I/O and OpenMP's waits */
    double present_seconds;  /* its threads' time on a core or asleep, added up */
    double off_core_seconds; /* the most that one of its threads may have spent so while at work */
    double lost_seconds;     /* the most that one of them must have been ready while at work */
    struct core_time loser;  /* that thread's */
    double busy_cores;       /* by all threads of the process, on average */
    double counted_cpu_seconds; /* of the threads that count */
};

struct worker {
    uint32_t rank;
    uint32_t node_cores;
    const struct core_set *cores;
};

struct core_uses {
    struct core_use *ranks;
    GArray *workers; /* the threads that count, by rank */
};

struct core_uses core_uses_of(const struct run *run, const struct ledger *values);
void core_uses_deinit(struct core_uses *uses);
