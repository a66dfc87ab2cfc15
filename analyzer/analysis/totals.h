/* The values summed up by call path and by region, with their spread over ranks and threads. */
#pragma once

#include "analyzer/run/run.h"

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

/* The values must be in the order of their ranks. */
struct totals *totals_create(const struct run *run, const GArray *values);
void totals_destroy(struct totals *totals);

double total_waiting(const struct total *total);
