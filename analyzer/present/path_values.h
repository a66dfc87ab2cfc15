/* Values under the names of their call paths, in the order in which tables list them. */
#pragma once

#include "analyzer/run/run.h"

typedef struct path_values {
    struct ledger *values; /* by metric, path, rank and thread; each `node` indexes `paths` */
    GPtrArray *paths;
} PathValues;

struct path_values path_values_of(const struct run *run, const struct calltree *tree,
                                  const struct ledger *values,
                                  char *(*name_path)(const struct node *node));
void path_values_deinit(struct path_values *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PathValues, path_values_deinit)
