/*
 * Memory that lasts for a whole sweep. It lies close together, in the store's huge pages: spread
 * over the heap, the tracks of many ranks would cost more in page walks than in work.
 */
#pragma once

#include "analyzer/shuffle/store.h"

struct arena {
    GArray *blocks;
    size_t used_bytes; /* of the last */
};

void arena_init(struct arena *arena);
void arena_deinit(struct arena *arena);

/* Zeroed. */
void *arena_take(struct arena *arena, size_t bytes);
