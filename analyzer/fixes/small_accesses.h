/* File I/O whose time is that of very many tiny reads or writes. */
#pragma once

#include "analyzer/run/run.h"

typedef struct small_accesses {
    enum io_direction direction;
    const char *file_name; /* lives as long as the region */
    uint64_t calls;
    uint64_t most_calls;
    uint64_t bytes;
    double seconds;
    double buffered_seconds;
    double most_seconds;
    bool is_buffered;
    bool is_estimated;
    GArray *ranks;
} SmallAccesses;

/* NULL if the region's is not. `only` is NULL for all programs. */
struct small_accesses *small_accesses_find(const struct run *run, const struct region *region,
                                           const struct program *only);
void small_accesses_destroy(struct small_accesses *accesses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SmallAccesses, small_accesses_destroy)
