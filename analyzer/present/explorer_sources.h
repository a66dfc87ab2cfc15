/* The source of the hot functions, with the sampled time beside each line. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/present/json_values.h"

json_t *explorer_sources_json(const struct explanation *explanation);
