/* The answer of `waitline scaling`, as JSON and as CSV. */
#pragma once

#include <stdio.h>

#include "analyzer/explain/scalability.h"
#include "analyzer/present/json_values.h"

json_t *scaling_json(const struct scaling *scaling, const struct document *document);

/* These two take the scaling. */
void scaling_write_runs(FILE *out, const void *data);
void scaling_write_limits(FILE *out, const void *data);
