/* What the parts of a replay share: the graph, the plan, and the span of the run that is replayed.
 */
#pragma once

#include "analyzer/graph/graph.h"
#include "analyzer/replay/plan.h"

struct stage {
    const struct run *run;
    const struct graph *graph;
    const struct plan *plan;
    GPtrArray *roles; /* by program */
};

static inline const struct role *stage_roles(const struct stage *stage, uint32_t rank)
{
    return stage->roles->pdata[run_rank(stage->run, rank)->program];
}

/* These two are on the rank's clock, and NO_TIME if it has no events. */
static inline int64_t replayed_from(const struct rank_facts *rank)
{
    struct time_span span = rank_parallel_span(rank);
    return MIN(MAX(span.from, rank->window.from), span.until);
}

static inline int64_t replayed_until(const struct rank_facts *rank)
{
    return MAX(MIN(rank_parallel_span(rank).until, rank->window.until), replayed_from(rank));
}
