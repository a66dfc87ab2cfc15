/* The tables, as RFC 4180 has them. */
#pragma once

#include <stdio.h>

#include "analyzer/analysis/analysis.h"

struct csv_table {
    const char *name;
    void (*write)(FILE *out, const struct analysis *analysis);
};

/* NULL if there is no such table. */
const struct csv_table *csv_table_named(const char *name);

/* The values in the order of metric, call path, rank and thread. Each `node` indexes `paths`. */
GArray *values_by_path(const struct calltree *tree, const GArray *values,
                       char *(*name_path)(const struct node *node), GPtrArray **paths);

/* By sender and receiver. */
GArray *sorted_traffic(const struct analysis *analysis);
