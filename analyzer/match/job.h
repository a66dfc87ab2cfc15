/* What the steps of matching share. */
#pragma once

#include "analyzer/graph/draft.h"
#include "analyzer/match/alignment.h"
#include "analyzer/run/run.h"

struct matching_job {
    const struct run *run;
    const struct draft *draft;
    struct graph *graph;
    struct alignment *survey; /* unless NULL, this round only notes what bounds the clocks */
    /* What one step of matching leaves for the next. Their records are those steps' own. */
    struct shuffle *stalls;
    struct shuffle *epoch_calls;
    struct shuffle *window_locks; /* NULL if no lock is exclusive, so that none can be waited for */
};

/* A survey leaves the draft's records for the round that makes the edges. */
static inline enum reading job_reading(const struct matching_job *job)
{
    return job->survey ? READ_AND_KEEP : READ_LAST_TIME;
}

static inline void job_count(const struct matching_job *job, enum tally tally, uint64_t count)
{
    workers_add(&job->graph->tallies[tally], count);
}
