/* What the matching of messages and that of collectives share. */
#pragma once

#include "analyzer/graph/draft.h"
#include "analyzer/match/alignment.h"
#include "analyzer/run/run.h"

struct matching_job {
    const struct run *run;
    const struct draft *draft;
    struct graph *graph;
    struct alignment *survey; /* unless NULL, this round only notes what bounds the clocks */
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
