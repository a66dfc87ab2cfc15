/*
 * The pass that measures waiting. Of the edges into a call, it settles on the one that the call
 * waited for, and on any wait for progress after it, and takes out the time that was no waiting.
 */
#pragma once

#include "analyzer/passes/pass.h"

/* It gives the wait states as values. Those are of the window. If later passes read it, it also
 * keeps every wait of the run, whole. */
pass_function measure_waits;

/* A wait, seen from the call that waited (SYNC_WAITER) or the one that ended it (SYNC_CAUSER). */
struct settled_wait {
    struct synchronisation sync;
    int64_t wait_end; /* aligned */
    uint32_t serial;  /* counts the waiter's waits */
    uint8_t metric;
    bool has_cost;
    bool synchronises_all;
    bool continues; /* it follows the call's other wait, which was for the same location */
    int64_t ns;     /* these two for SYNC_WAITER only */
    int64_t until;
    int64_t flush_ns[]; /* of `ns`, what the other spent flushing; there only if that is any */
};

static inline int64_t settled_flush_ns(const struct settled_wait *wait)
{
    return wait->sync.head.size > sizeof *wait ? *wait->flush_ns : 0;
}

/* For a later pass: adds a rank's settled waits to a merge, by location and the call's enter. */
void waits_include(const struct pass_input *input, uint32_t rank, struct merge *merge);
