/* Chooses what a time line will show, so that its size is bounded whatever the trace's. */
#pragma once

#include "analyzer/measure/excerpt.h"
#include "analyzer/model/timeline.h"
#include "analyzer/read/trace.h"

/* After the events are read. */
struct timeline *timeline_plan(const struct trace *trace, const struct analysis *analysis);

/* With a row for every location of the excerpt, all messages within it, and no segments. */
struct timeline *timeline_plan_arrows(const struct trace *trace, const struct excerpt *excerpt);
