/* Figures and lists as JSON has them, the same in all that is written. */
#pragma once

#include <jansson.h>

#include "runtime/support/loops.h"

enum { JSON_FORMAT_VERSION = 1, JSON_STYLE = JSON_REAL_PRECISION(12) | JSON_PRESERVE_ORDER };

/* null for NAN, which stands for "not measured". */
json_t *json_figure(double figure);
json_t *json_count(uint64_t count);
json_t *json_counts(const uint64_t *counts, size_t length);
json_t *json_strings(const GPtrArray *strings);

/* Takes the value. */
GString *json_text(json_t *json);
