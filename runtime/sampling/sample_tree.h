/* A thread's sampled stacks, as a tree of records in the state file. Its size is bounded. */
#pragma once

#include "runtime/python/join.h"
#include "runtime/sampling/unwind.h"

struct sample_tree {
    uint32_t thread;
    struct table records;
    /* The callers of the last native stack, outermost first. Most stay from sample to sample. */
    struct known_caller {
        uintptr_t address;
        const struct sample_record *record;
    } callers[MOST_STACK_FRAMES];
    size_t caller_count;
    uint32_t unload_count; /* when they were seen */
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
