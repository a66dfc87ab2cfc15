/* A thread's sampled stacks, as a tree of records in the state file. Its size is bounded. */
#pragma once

#include "runtime/python/join.h"
#include "runtime/sampling/unwind.h"

struct sample_tree {
    uint32_t thread;
    struct table records;
    struct native_frame natives[MOST_STACK_FRAMES];
};

/*
 * The record of the calling thread's stack, whose native frames are given from the innermost. NULL
 * if there is no room for a new one.
 */
struct sample_record *sample_tree_add(struct sample_tree *tree, struct thread *thread,
                                      const struct stack_frame *frames, size_t count,
                                      enum sample_kind kind, const struct region *region);

/* Likewise for time that has no frame of its own. `parent` may be NULL. */
struct sample_record *sample_tree_add_below(struct sample_tree *tree,
                                            const struct sample_record *parent,
                                            enum sample_kind kind);
