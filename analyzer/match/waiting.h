/* The edge of a call that may wait for another's entry, though it does not have to. */
#pragma once

#include "analyzer/graph/graph.h"
#include "analyzer/run/metrics.h"

/*
 * The call waits until the source is entered, or else to its own end: then the source has not ended
 * the wait, and is not its cause. NULL if the source came in time.
 */
struct edge *waiting_add(struct graph *graph, const struct call *call, const struct call *source,
                         enum edge_kind kind, enum metric metric);
