/* A call tree as the explorer has it: small call paths count as their callers. */
#pragma once

#include "analyzer/present/json_values.h"
#include "analyzer/run/run.h"

struct shown_tree {
    const struct calltree *tree;
    uint32_t *places; /* by node: its own, or its nearest ancestor's that is shown */
    GPtrArray *nodes; /* by place */
};

void shown_tree_init(struct shown_tree *shown, const struct calltree *tree,
                     const struct ledger *values, size_t most_nodes);
void shown_tree_deinit(struct shown_tree *shown);

/* The full names share `name_bytes`, so one is cut only where thousands are long. */
json_t *shown_tree_json(const struct shown_tree *shown, size_t name_bytes);
