/* The source of the hot functions, with the sampled time beside each line. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/present/json_values.h"

json_t *explorer_sources_json(const struct explanation *explanation);

/*
 * That of a call path's function, or of the one that makes its call; null if there is none. The
 * times are these ranks' values. Samples give them only for all of the run's.
 */
json_t *explorer_source_json(const struct explanation *explanation, struct source_search *search,
                             const struct node *node, const struct ledger *values,
                             const char *ranks);
