/* The explorer's data, in the shape that share/report/data.d.ts describes. Its size is bounded. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/present/json_values.h"

json_t *explorer_json(const struct explanation *explanation, bool shows_source);
