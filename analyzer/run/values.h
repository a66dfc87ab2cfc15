/* A value is an amount of one metric. A spread tells how such amounts differ between ranks. */
#pragma once

#include "analyzer/run/metrics.h"
#include "analyzer/shuffle/ledger.h"

struct value {
    uint32_t node;
    uint32_t rank;
    uint32_t thread;
    uint32_t metric;
    double amount; /* times are in seconds */
};

static inline double to_seconds(int64_t ns)
{
    return (double)ns / 1e9;
}

/* A ledger of values, with a page for each rank. */
struct ledger *values_create(void);

/* Safe on any thread. A value of zero is left out. */
void values_add(struct ledger *values, struct value value);

/* Sorts by rank, node, thread and metric, and joins what is alike, as the run's metrics tell. */
void values_join(GArray *values, const GArray *descriptions);

/*
 * Over the recorded ranks of the programs that have the code. One of them that never ran it counts
 * as zero.
 */
struct spread {
    double mean;
    double max;
    uint32_t max_rank;
    uint32_t ranks;
};

static inline double spread_imbalance(const struct spread *spread)
{
    return MAX(spread->max - spread->mean, 0);
}

/* `ranks` counts only if no rank has the code. */
static inline double spread_imbalance_percent(const struct spread *spread, uint32_t ranks)
{
    ranks = spread->ranks ? spread->ranks : ranks;
    return ranks > 1 && spread->max > 0
               ? 100 * spread_imbalance(spread) / spread->max * ranks / (ranks - 1)
               : 0;
}

/* The mean is a sum until spread_finish. */
static inline void spread_add(struct spread *spread, double amount, uint32_t rank)
{
    spread->mean += amount;
    if (amount > spread->max || (amount == spread->max && rank < spread->max_rank)) {
        spread->max = amount;
        spread->max_rank = rank;
    }
}

static inline void spread_finish(struct spread *spread)
{
    spread->mean /= MAX(spread->ranks, 1);
}
