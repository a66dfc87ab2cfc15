/* The analysis and the score as JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "analyzer/measure/estimates.h"

enum { JSON_FORMAT_VERSION = 1, JSON_STYLE = JSON_REAL_PRECISION(12) | JSON_PRESERVE_ORDER };

/* All but the tables that grow with the number of ranks. */
json_t *analysis_outline_json(const struct analysis *analysis);
void analysis_write_json(FILE *out, const struct analysis *analysis);

json_t *score_json(const struct estimates *estimates);

/* null for NAN, which stands for "not measured". */
json_t *json_figure(double figure);
json_t *json_count(uint64_t count);
json_t *json_counts(const uint64_t *counts, size_t length);
json_t *json_strings(const GPtrArray *strings);
