/* Another tool's counters, summed up by function. */
#pragma once

#include "analyzer/analysis/analysis.h"

typedef struct counters {
    GArray *metrics; /* of uint32_t: those that add up, and have a value */
    double *sums;
} Counters;

struct counters counters_of(const struct analysis *analysis);
void counters_deinit(struct counters *counters);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counters, counters_deinit)

/* Over all ranks, in the order of `metrics`. */
static inline double *counters_of_region(const struct counters *counters,
                                         const struct region *region)
{
    return counters->sums + (size_t)region->id * counters->metrics->len;
}
