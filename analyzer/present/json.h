/* The analysis as JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "analyzer/explain/explanation.h"

/* All but the tables that grow with the number of ranks. */
json_t *analysis_outline_json(const struct explanation *explanation);
void analysis_write_json(FILE *out, const struct explanation *explanation);
