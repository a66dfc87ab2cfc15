/*
 * Restricts a run to a window. The summaries' totals are of the whole run, so the profile then
 * comes from the events, and what only the summaries have is dropped. The graph stays whole, since
 * a wait in the window may have its cause before it.
 */
#pragma once

#include "analyzer/graph/graph.h"
#include "analyzer/run/run.h"

struct rank_window {
    uint32_t rank;
    struct time_span span; /* on its own clock */
};

/* Before the events are read. `windows` has each rank that has events. */
void restriction_begin(struct run *run, const GArray *windows, const struct selection *selection,
                       bool has_summaries);

/* After that, with the stretches that they gave: adds the times of this process's ranks. */
void restriction_add_times(struct run *run, const struct graph *graph);
