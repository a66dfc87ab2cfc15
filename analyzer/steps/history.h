/*
 * The pass that says when things happened: in which steps each chosen fix's loss lies, and which
 * steps stand out, and why.
 */
#pragma once

#include "analyzer/steps/comparisons.h"

enum phase { PHASE_THROUGHOUT, PHASE_START_UP, PHASE_SOME_STEPS, PHASE_AFTER_STEPS };

/* When a remedy's loss comes about. */
struct dating {
    enum phase phase;
    size_t first; /* these two are blocks of steps, for PHASE_SOME_STEPS */
    size_t end;
    struct contrast contrast; /* likewise: of its site, against the other steps */
};

/* Steps that stand out. The shape is over the blocks, and in seconds a step. */
struct episode {
    struct shape shape;
    const struct node *cause; /* whose time grows most in them; NULL if none's does */
    struct contrast contrast; /* of that */
    bool has_many_files;      /* of which the cause is one; the contrast is of them all */
};

struct history {
    GArray *datings; /* by remedy */
    GArray *episodes;
    size_t first_steady_block;
};

/* Only process 0 has a result, and only if there is a main loop. */
pass_function trace_history;

static inline const struct history *history_of(const struct results *results)
{
    return results_data(results, trace_history);
}
