/* Memory, CPU time, file I/O and counters over time, for the charts on the timeline's axis. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/present/json_values.h"

/* null if there are none. */
json_t *explorer_usage_json(const struct analysis *analysis);
