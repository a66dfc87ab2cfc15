/* From an open experiment to its analysis: reads it, matches its graph, and runs the passes. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/pipeline/table.h"
#include "analyzer/read/experiment.h"

struct analysis_request {
    unsigned purposes; /* with none, there is only the profile */
    struct window window;
    const void *options; /* for the passes */
    /* May be NULL. Completes the options once the run is read, alike on all processes. */
    bool (*prepare)(void *context, const struct run *run, GError **error);
    void *context;
    bool repairs_clocks;
};

/*
 * The analysis refers to the experiment's run. Returns NULL after an error. All processes must call
 * this, and only process 0 has the whole result.
 */
struct analysis *analyse(struct experiment *experiment, const struct pass *table,
                         const struct analysis_request *request, GError **error);
