/*
 * Waits for progress. Many libraries move a non-blocking operation only while its rank is inside
 * MPI, so a call that completes it waits until the partner enters its own completing call. That
 * wait begins where the call's others end, so all that one call completes must come together.
 */
#pragma once

#include "analyzer/match/job.h"

/* Whether the partner's entry explains most of what remains of the call after `since`. */
static inline bool progress_is_late(const struct graph *graph, const struct call *call,
                                    int64_t since, const struct call *partner)
{
    int64_t remaining_ns = graph_leave(graph, call) - graph_enter(graph, partner);
    return remaining_ns > 0 && 2 * remaining_ns < call->leave - since;
}

/* For a call that has no other wait after `since`, and whose partner is late. */
void progress_add_wait(const struct matching_job *job, const struct call *call, int64_t since,
                       const struct call *partner, bool needs_link);

enum stall_kind {
    STALL_WAIT,          /* another wait of the call's */
    STALL_LATE_RECEIVER, /* one that counts only if there is none of those */
    STALL_SENDER,        /* these two are partners */
    STALL_MEMBER,
};

/* These two are for a call that may have other waits. `end` is on the call's own clock. */
void progress_note_wait(const struct matching_job *job, const struct call *call,
                        enum stall_kind kind, int64_t end);
void progress_note_partner(const struct matching_job *job, const struct call *call,
                           enum stall_kind kind, const struct call *partner);

/* For workers_run_ranks, with a struct matching_job: adds the waits of the calls so noted. */
void match_progress(uint32_t rank, void *data);
