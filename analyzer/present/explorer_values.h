/* The metrics of each call path in the explorer, and how they are spread over the threads. */
#pragma once

#include "analyzer/present/explorer_tree.h"

/* For a list of ranks. The largest call paths share `most_bars`; the others have none. */
json_t *explorer_values_json(const struct run *run, const struct shown_tree *shown,
                             const struct ledger *values, const char *ranks, size_t most_bars);
