/* What each region adds to each rank's trace, and the estimates that follow under a filter. */
#pragma once

#include "analyzer/model/calltree.h"
#include "filters/filter.h"

struct region_use {
    uint32_t rank;
    uint32_t region;
    uint64_t visits;
    uint64_t buffer_bytes;
    uint64_t otf2_bytes;
    double seconds;
};

struct score {
    GArray *uses; /* a region may come more than once for a rank */
};

static inline struct score *score_create(void)
{
    struct score *score = g_new(struct score, 1);
    score->uses = g_array_new(false, false, sizeof(struct region_use));
    return score;
}

static inline void score_destroy(struct score *score)
{
    g_array_unref(score->uses);
    g_free(score);
}
