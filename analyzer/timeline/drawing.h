/* The pass that draws the report's time line. It runs in a single process. */
#pragma once

#include "analyzer/passes/pass.h"
#include "analyzer/timeline/timeline.h"

pass_function draw_timeline;

/* NULL if the pass did not run. */
static inline const struct timeline *timeline_of(const struct results *results)
{
    return results_data(results, draw_timeline);
}
