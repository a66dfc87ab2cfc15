#include "analyzer/replay/arena.h"

enum { ALIGNMENT = 16 };

void arena_init(struct arena *arena)
{
    *arena = (struct arena){LIST_OF(block)};
    g_array_set_clear_func(arena->blocks, (GDestroyNotify)block_destroy);
}

void arena_deinit(struct arena *arena)
{
    g_array_unref(arena->blocks);
}

static struct block *last_block(const struct arena *arena)
{
    return &g_array_index(arena->blocks, struct block, arena->blocks->len - 1);
}

void *arena_take(struct arena *arena, size_t bytes)
{
    bytes = (bytes + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
    if (!arena->blocks->len || arena->used_bytes + bytes > last_block(arena)->capacity) {
        struct block block = block_create(bytes);
        g_array_append_val(arena->blocks, block);
        arena->used_bytes = 0;
    }
    arena->used_bytes += bytes;
    return memset(last_block(arena)->bytes + arena->used_bytes - bytes, 0, bytes);
}
