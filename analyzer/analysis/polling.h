/* A function that polls again and again may only be waiting, though its time counts as work. */
#pragma once

#include "analyzer/analysis/totals.h"

struct poller {
    const struct node *node; /* NULL if none has a notable part of the run */
    double seconds;          /* its own, on the mean of the ranks that poll there */
};

struct poller poller_find(const struct run *run, const struct ledger *values,
                          const struct totals *totals, double run_seconds);
