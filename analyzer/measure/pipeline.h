/* Runs the stages over an experiment, and leaves the whole result on process 0. */
#pragma once

#include "analyzer/measure/excerpt.h"
#include "analyzer/read/experiment.h"

struct analysis_options {
    bool profile_only;
    bool repairs_clocks;
    bool finds_causes;
    bool draws_timeline; /* only in a single process */
    const struct excerpt
        *excerpt; /* if not NULL, this is gone through in place of finding causes */
};

/* All processes must call this. */
bool pipeline_run(const struct experiment *experiment, const struct analysis_options *options,
                  struct analysis *analysis, GError **error);
