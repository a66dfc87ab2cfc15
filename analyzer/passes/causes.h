/* The pass that finds what caused the waiting: the delay costs and the critical path. */
#pragma once

#include "analyzer/passes/critical_path.h"
#include "analyzer/passes/sweep.h"

/* It gives both as values, and these. */
struct causes {
    GArray *blames;                 /* on process 0 */
    struct shuffle *critical_spans; /* only for later passes */
};

pass_function find_causes;

/* NULL if the pass did not run, or if part of the trace is damaged. */
static inline const struct causes *causes_of(const struct results *results)
{
    return results_data(results, find_causes);
}
