/* The explorer's chart of the time per step, and its map of ranks by steps. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/present/json_values.h"

/* null if there are no steps. */
json_t *explorer_steps_json(const struct analysis *analysis);
