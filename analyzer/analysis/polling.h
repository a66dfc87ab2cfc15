/* A function that polls again and again may only be waiting, though its time counts as work. */
#pragma once

#include "analyzer/analysis/totals.h"

struct poller {
    const struct node *node; /* NULL if none has a notable part of the run */
    const struct node *poll;
    double seconds;    /* its own and its helpers', on the mean of the ranks that poll there */
    bool surely_waits; /* it has helpers, and like them too little time a poll for any work */
};

/* Whether it polls through tiny functions. */
static inline bool poller_has_helpers(const struct poller *poller)
{
    return poller->node && poller->poll->parent != poller->node;
}

/* Whether the node is the poller's own, or a helper's. */
bool poller_has(const struct poller *poller, const struct totals *totals, const struct node *node);

struct poller poller_find(const struct run *run, const struct ledger *values,
                          const struct totals *totals, double run_seconds);
