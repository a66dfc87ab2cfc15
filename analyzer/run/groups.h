/* Things grouped by a string: a hash table from strings to arrays of pointers. */
#pragma once

#include "runtime/support/loops.h"

static inline GHashTable *groups_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

/* Takes the key. */
static inline void groups_add(GHashTable *groups, char *key, const void *member)
{
    GPtrArray *group = g_hash_table_lookup(groups, key);
    if (group)
        g_free(key);
    else
        g_hash_table_insert(groups, key, group = g_ptr_array_new());
    g_ptr_array_add(group, (void *)member);
}

/* Of the arrays, in no order. */
static inline GPtrArray *groups_list(GHashTable *groups)
{
    GPtrArray *list = g_ptr_array_new();
    GHashTableIter place;
    g_hash_table_iter_init(&place, groups);
    for (void *group; g_hash_table_iter_next(&place, NULL, &group);)
        g_ptr_array_add(list, group);
    return list;
}
