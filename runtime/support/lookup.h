/* A table from 64-bit keys to pointers, for hot loops: GLib's, behind a small direct cache. */
#pragma once

#include "runtime/support/loops.h"

enum { LOOKUP_CACHE_BITS = 8 };

struct lookup {
    GHashTable *table;
    struct lookup_slot {
        uint64_t key;
        void *value;
    } cache[1 << LOOKUP_CACHE_BITS];
};

static inline uint64_t mix_key(uint64_t first, uint64_t second)
{
    uint64_t mixed = (first ^ first >> 31) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 29 ^ second) * 0xd6e8feb86659fd93;
    return mixed ^ mixed >> 32;
}

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline guint lookup_hash(const void *key)
{
    return (uintptr_t)key * 0x9e3779b97f4a7c15 >> 32;
}

/* `destroy` may be NULL. */
static inline void lookup_init(struct lookup *lookup, GDestroyNotify destroy)
{
    *lookup = (struct lookup){.table = g_hash_table_new_full(lookup_hash, NULL, NULL, destroy)};
}

static inline void lookup_deinit(struct lookup *lookup)
{
    g_hash_table_unref(lookup->table);
}

static inline struct lookup_slot *lookup_slot(struct lookup *lookup, uint64_t key)
{
    return &lookup->cache[lookup_hash(GSIZE_TO_POINTER(key)) >> (32 - LOOKUP_CACHE_BITS)];
}

static inline void *lookup_get(struct lookup *lookup, uint64_t key)
{
    struct lookup_slot *slot = lookup_slot(lookup, key);
    if (G_UNLIKELY(slot->key != key || !slot->value))
        *slot =
            (struct lookup_slot){key, g_hash_table_lookup(lookup->table, GSIZE_TO_POINTER(key))};
    return slot->value;
}

/* Returns the value. */
static inline void *lookup_set(struct lookup *lookup, uint64_t key, void *value)
{
    g_hash_table_insert(lookup->table, GSIZE_TO_POINTER(key), value);
    *lookup_slot(lookup, key) = (struct lookup_slot){key, value};
    return value;
}

static inline void lookup_remove(struct lookup *lookup, uint64_t key)
{
    lookup_slot(lookup, key)->value = NULL;
    g_hash_table_remove(lookup->table, GSIZE_TO_POINTER(key));
}

/*
 * The key's value, made of zeroed bytes if it is new. The table must free its values with g_free.
 */
static inline void *lookup_make(struct lookup *lookup, uint64_t key, size_t size)
{
    void *value = lookup_get(lookup, key);
    return G_LIKELY(value) ? value : lookup_set(lookup, key, g_malloc0(size));
}

/* Loops over the keys and values, in no order. */
#define LOOKUP_EACH(lookup, key, value)                                                       \
    for (GHashTableIter value##_at,                                                           \
         *value##_once = (g_hash_table_iter_init(&value##_at, (lookup)->table), &value##_at); \
         g_hash_table_iter_next(value##_once, (void **)&(key), (void **)&(value));)
