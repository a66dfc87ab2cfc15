/* The answer of `waitline diff`, as JSON and as CSV. */
#pragma once

#include <stdio.h>

#include "analyzer/explain/differing.h"
#include "analyzer/present/json_values.h"

json_t *difference_json(const struct difference *difference, const struct document *document);
void difference_write_csv(FILE *out, const void *difference);
