/*
 * The one place that builds the profile. A rank's summary and its events both come down to totals
 * for each call path on each thread, and the same rules make values of those.
 */
#pragma once

#include "analyzer/read/sharing.h"
#include "analyzer/run/run.h"

struct path_totals {
    const struct node *node;
    const struct region *region; /* differs from the node's if it is folded; NULL outside all */
    uint32_t rank;
    uint32_t thread;
    double seconds;
    uint64_t visits;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t buffer_bytes; /* these two: what the visits and their events take in a trace */
    uint64_t otf2_bytes;
    uint64_t bytes_copied;
    const GArray *parts; /* of struct part: those among which its time is shared out, or NULL */
};

/* These two are safe on any thread. `rank_seconds` is all that the rank's main thread recorded. */
void profile_add(struct run *run, const struct path_totals *totals, double rank_seconds);

/* A throttled MPI function gives its time to its caller, but keeps its visits at this node. */
void profile_add_counted(struct run *run, const struct path_totals *totals,
                         const struct node *node);

/* One-sided bytes come from the events alone, since the summaries do not count them. */
void profile_add_transfers(struct run *run, const struct path_totals *totals, uint64_t bytes_put,
                           uint64_t bytes_got);

/* Once all ranks are added: finds the ranks with OpenMP workers, and the time that those idled. */
void profile_add_idle_threads(struct run *run);

/* A little time outside all functions is the loader's. */
bool profile_shows_outside(double outside_seconds, double rank_seconds);
