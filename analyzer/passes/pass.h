/*
 * A pass is a function from the run, its graph and a window to results of its own. It changes none
 * of the three. To add one, write it in a file of its own, and give it a row in pipeline/table.c.
 */
#pragma once

#include "analyzer/graph/graph.h"
#include "analyzer/graph/window.h"
#include "analyzer/run/run.h"

/* What a command can ask for. It gets every pass that serves that. */
enum purpose {
    FOR_METRICS = 1 << 0,
    FOR_CAUSES = 1 << 1, /* the metrics that --no-causes leaves out */
    FOR_TIMELINE = 1 << 2,
    FOR_EXCERPT = 1 << 3,
    FOR_GAINS = 1 << 4,
    FOR_WHATIF = 1 << 5,
    FOR_STEPS = 1 << 6,
    FOR_STEP_ROWS = 1 << 7, /* beside the last */
    FOR_WINDOWS = 1 << 8,
};

struct pass_input {
    const struct run *run;
    const struct graph *graph; /* with the parts that the pass's row asks for */
    struct window window;
    const void *options; /* what the command gives its passes; may be NULL */
    unsigned purposes;
    const struct results *earlier;   /* has those of the passes that the row names */
    bool has_readers;                /* a later pass will read this one's result */
    const struct analysis *analysis; /* the earlier values summed up, if the row asks for that */
};

struct pass_result {
    struct ledger *values; /* of this process, to join the metrics; may be NULL */
    void *data;            /* of a type that the pass's header gives; may be NULL */
    GDestroyNotify destroy;
};

/* Every process calls it, and works on its own ranks. */
typedef struct pass_result pass_function(const struct pass_input *input);

/* What the passes that have run have given. */
struct results {
    GArray *entries;
};

struct results_entry {
    pass_function *pass;
    struct pass_result result;
    unsigned readers; /* the passes that have yet to read it */
};

void results_init(struct results *results);
void results_deinit(struct results *results);

/* These two give NULL if the pass has not run. */
const struct results_entry *results_entry(const struct results *results, pass_function *pass);
const void *results_data(const struct results *results, pass_function *pass);

/* For records in an earlier pass's result, which a pass reads once: the last one frees them. */
enum reading results_reading(const struct results *results, pass_function *pass);
