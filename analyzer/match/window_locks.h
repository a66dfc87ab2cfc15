/*
 * The locks of windows. A library may take a lock in any call from the request to the release, and
 * tells nobody in which. So each of them is an attempt, which has waited if a holder let go within
 * it.
 */
#pragma once

#include "analyzer/match/job.h"

/* A rank's use of a lock, from its request on. The times are aligned. */
struct lock_claim {
    int64_t requested;
    int64_t since;   /* the end of its last attempt, or NO_TIME */
    uint32_t target; /* a world rank, or ALL_PEERS */
    bool is_exclusive;
};

/* A claim on all ranks may be tried on one. This moves the claim's `since` on. */
void window_locks_add_attempt(const struct matching_job *job, uint32_t window,
                              struct lock_claim *claim, uint32_t target, const struct call *call);

void window_locks_add_release(const struct matching_job *job, uint32_t window,
                              const struct lock_claim *claim, const struct call *call);

/* For workers_run_ranks, with a struct matching_job. */
void match_window_locks(uint32_t rank, void *data);
