/* A thread's sampled stacks, as a tree of records in the state file. Its size is bounded. */
#pragma once

#include "runtime/core/regions.h"
#include "runtime/core/table.h"
#include "runtime/sampling/unwind.h"

struct sample_tree {
    uint32_t thread;
    struct table records;
};

/* The record of a stack, innermost frame first; NULL if there is no room for a new one. */
struct sample_record *sample_tree_add(struct sample_tree *tree, const struct stack_frame *frames,
                                      size_t count, enum sample_kind kind,
                                      const struct region *region);
