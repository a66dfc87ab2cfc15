/* What a rank's summary tells of its GPUs. */
#pragma once

#include "analyzer/read/summaries.h"

/* For each rank in order, once the run has forgotten the trace's streams. */
void summary_gpus_add_streams(const struct summary *summary, struct run *run);

/* After that, on process 0. */
void summary_gpus_add_work(const struct summary *summary, struct run *run);
