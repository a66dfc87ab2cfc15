/* The values summed up by call path and by region, with their spread over ranks and threads. */
#pragma once

#include "analyzer/run/run.h"

struct total {
    double sums[METRIC_COUNT];
    struct spread time;            /* of each rank's slowest thread */
    double thread_mean;            /* the mean over ranks of the mean over their threads */
    uint32_t max_thread;           /* on the rank with the maximum */
    const struct program *program; /* the last that has it */
};

typedef struct totals {
    struct total *nodes;
    struct total *regions;
    struct total *parts; /* of the regions; see totals_of_part */
    double sums[METRIC_COUNT];
} Totals;

/* `only` is NULL for all programs. */
struct totals *totals_create(const struct run *run, const struct ledger *values,
                             const struct program *only);
void totals_destroy(struct totals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Totals, totals_destroy)

/* A region's time outside parallel regions, or that within them. */
static inline const struct total *totals_of_part(const struct totals *totals,
                                                 const struct region *region, bool is_in_team)
{
    return totals->parts ? &totals->parts[2 * region->id + is_in_team]
                         : &totals->regions[region->id];
}

double total_waiting(const struct total *total);

/* Its time on all ranks that is no waiting. */
static inline double total_busy(const struct total *total)
{
    return total->sums[METRIC_TIME] - total_waiting(total);
}

/* NULL unless exactly one program has time there. */
static inline const struct program *total_owner(const struct total *total)
{
    return total->program && total->program->ranks->len == total->time.ranks ? total->program
                                                                             : NULL;
}
