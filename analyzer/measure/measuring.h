/* The stages that turn matched waits into values, and find their causes. */
#pragma once

#include "analyzer/match/clocks.h"
#include "analyzer/model/letters.h"

struct measuring_job {
    const struct trace *trace;
    struct analysis *analysis;
    const struct post_office *office;
    const struct clocks *clocks;
    const GArray *flushes;
    struct timeline *timeline; /* may be NULL */
    GPtrArray *node_maps;      /* on process 0: by process, its nodes' ids in this one's tree */
};

/* Each works on one rank's mail; the data is the job. They run in this order. */

/* Settles each call's wait, and tells both sides that they synchronised. */
void settle_waits(uint32_t rank, void *data);

/* Sums each side's time since the two last synchronised. */
void sum_intervals(uint32_t rank, void *data);

/* On process 0 alone: goes through the waits backwards, for the delay costs and the critical path.
 */
void sweep_waits(const struct measuring_job *job);

/* Charges the critical path's stretches to call paths. */
void charge_stretches(uint32_t rank, void *data);

/* Draws the rank into the time line. */
void draw_rank(uint32_t rank, void *data);

/* Where a node from a location's process stands in process 0's tree. */
uint32_t node_at_home(const struct measuring_job *job, uint32_t rank, uint32_t node);
