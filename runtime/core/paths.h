/*
 * A thread's call paths: a table from a parent node and a key to the child node.
 *
 * A region's own address is the key that defines the child. Hooks add entries under the code
 * addresses that they are given, so that their fast path takes one look-up. Entries whose
 * parent is no real node let a thread remember other things about an address.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "runtime/core/regions.h"
#include "runtime/format/events.h"
#include "runtime/format/records.h"

struct path {
    uintptr_t key; /* 0 in an empty slot */
    const struct node_record *parent;
    union {
        struct node_record *node;
        size_t number; /* such as how often an exit hook found no open frame */
    };
    struct region *region;
};

struct paths {
    struct path *slots;
    size_t mask;
    size_t count;
    size_t node_count;
    struct node_record *spare_nodes;
    size_t spare_count;
};

/* The entry, or the empty slot where it would go. */
ALWAYS_INLINE struct path *paths_find(const struct paths *paths, const struct node_record *parent,
                                      uintptr_t key)
{
    size_t index = ((key + ((uintptr_t)parent << 7)) * 0x9e3779b97f4a7c15) >> 32;
    for (;; index++) {
        struct path *path = &paths->slots[index & paths->mask];
        if (__builtin_expect(path->key == key && path->parent == parent, 1) || !path->key)
            return path;
    }
}

bool paths_init(struct paths *paths);
bool paths_add(struct paths *paths, struct path path);

/* Drops the entries that are keyed by code addresses. */
void paths_forget_addresses(struct paths *paths);

/* In the shelter: a new node, in no table yet. A thread's root has no `parent` or `region`. */
struct node_record *paths_create_node(struct paths *paths, uint32_t thread,
                                      const struct node_record *parent,
                                      const struct region *region);
