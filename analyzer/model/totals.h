/* The values summed up by call path and by region, with their spread over ranks and threads. */
#pragma once

#include "analyzer/model/analysis.h"

/* Over the recorded ranks; one that never ran the code counts as zero. */
struct spread {
    double mean;
    double max;
    uint32_t max_rank;
};

struct total {
    double sums[METRIC_COUNT];
    struct spread time;  /* of each rank's slowest thread */
    double thread_mean;  /* the mean over ranks of the mean over their threads */
    uint32_t max_thread; /* on the rank with the maximum */
};

struct totals {
    struct total *nodes;
    struct total *regions;
    double sums[METRIC_COUNT];
};

/* Also sorts the values by rank, node, thread and metric, and joins those that are alike. */
struct totals *totals_create(struct analysis *analysis);
void totals_destroy(struct totals *totals);

/* Sorts the values, and adds up those that compare equal. */
void values_join(GArray *values, GCompareFunc compare);

double total_waiting(const struct total *total);

static inline double spread_imbalance(const struct spread *spread)
{
    return MAX(spread->max - spread->mean, 0);
}

static inline double spread_imbalance_percent(const struct spread *spread, uint32_t ranks)
{
    return ranks > 1 && spread->max > 0
               ? 100 * spread_imbalance(spread) / spread->max * ranks / (ranks - 1)
               : 0;
}

static inline void spread_add(struct spread *spread, double amount, uint32_t rank, uint32_t ranks)
{
    spread->mean += amount / ranks;
    if (amount > spread->max) {
        spread->max = amount;
        spread->max_rank = rank;
    }
}
