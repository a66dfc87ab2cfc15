/* The second stage: pairs sends with receives, joins collectives, and posts the waits they imply.
 */
#pragma once

#include "analyzer/match/clocks.h"
#include "analyzer/model/letters.h"

struct matching_job {
    const struct trace *trace;
    struct analysis *analysis;
    const struct post_office *office;
    struct clocks *clocks;
    bool is_survey;            /* only notes what bounds the clocks, and keeps the mail */
    struct timeline *timeline; /* may be NULL */
};

/* Each works on one rank's mail; the data is the job. */
void match_messages(uint32_t rank, void *data);
void number_collectives(uint32_t rank, void *data);
void match_collectives(uint32_t rank, void *data);

static inline int64_t aligned_enter(const struct matching_job *job, const struct call *call)
{
    return clocks_aligned(job->clocks, call->location, call->enter);
}

static inline int64_t aligned_leave(const struct matching_job *job, const struct call *call)
{
    return clocks_aligned(job->clocks, call->location, call->leave);
}

static inline struct wait_letter *post_wait(const struct matching_job *job, const struct call *call,
                                            unsigned kind, size_t size)
{
    uint32_t rank = trace_location(job->trace, call->location)->rank;
    return mail_post(job->office->waits, size,
                     (struct letter){rank, 0, kind, call->location, call->enter});
}
