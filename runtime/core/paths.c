#include "runtime/core/paths.h"

#include "runtime/core/memory.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/system/sys.h"

/* A thread takes nodes in blocks, so that threads seldom share a cache line. */
enum { FIRST_SLOTS = 128, NODES_PER_BLOCK = 8 };

static uint32_t node_count;

static bool rebuild(struct paths *paths, size_t capacity, bool keep_addresses)
{
    struct paths rebuilt = *paths;
    rebuilt.slots = pages_create(capacity * sizeof *rebuilt.slots);
    if (!rebuilt.slots)
        return false;
    rebuilt.mask = capacity - 1;
    rebuilt.count = 0;
    for (size_t index = 0; paths->slots && index <= paths->mask; index++) {
        const struct path *path = &paths->slots[index];
        if (path->key && (keep_addresses || path->key == (uintptr_t)path->region)) {
            *paths_find(&rebuilt, path->parent, path->key) = *path;
            rebuilt.count++;
        }
    }
    pages_destroy(paths->slots, (paths->mask + 1) * sizeof *paths->slots);
    *paths = rebuilt;
    return true;
}

bool paths_init(struct paths *paths)
{
    *paths = (struct paths){0};
    return rebuild(paths, FIRST_SLOTS, true);
}

static bool add(struct paths *paths, const struct path *path)
{
    if (3 * paths->count > paths->mask && !rebuild(paths, 2 * (paths->mask + 1), true))
        return false;
    struct path *slot = paths_find(paths, path->parent, path->key);
    paths->count += !slot->key;
    *slot = *path;
    return true;
}

RARE bool paths_add(struct paths *paths, struct path path)
{
    return SHELTERED(add, paths, &path);
}

void paths_forget_addresses(struct paths *paths)
{
    SHELTERED(rebuild, paths, paths->mask + 1, false);
}

struct node_record *paths_create_node(struct paths *paths, uint32_t thread,
                                      const struct node_record *parent, const struct region *region)
{
    if (!paths->spare_count) {
        paths->spare_nodes = state_reserve(sizeof *paths->spare_nodes, NODES_PER_BLOCK);
        if (!paths->spare_nodes)
            return NULL;
        paths->spare_count = NODES_PER_BLOCK;
    }
    struct node_record *node = paths->spare_nodes++;
    paths->spare_count--;
    paths->node_count++;
    node->id = ADD(node_count, 1) - 1;
    node->parent = parent ? parent->id : NO_ID;
    node->region = region ? region->id : NO_ID;
    node->thread = thread;
    state_publish(node, RECORD_NODE);
    return node;
}
