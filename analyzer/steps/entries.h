/*
 * Follows a rank's main thread through its stretches, and tells which call paths each one enters.
 *
 * Without hooks only calls show where the program is. The functions between them come from samples,
 * and enter nothing.
 */
#pragma once

#include "analyzer/graph/graph.h"
#include "analyzer/run/run.h"
#include "runtime/support/lookup.h"

struct entry_walk {
    const struct calltree *tree;
    struct merge packs;
    struct stretch_reader stretch;
    const struct node *node;    /* of the stretch at hand */
    const struct node *current; /* the path that the program is on */
    const struct node *kept;    /* the nodes from `current` up to below this one were entered */
    bool was_certain;
};

/* The graph must have GRAPH_VISITS. */
static inline void entry_walk_init(struct entry_walk *walk, const struct run *run,
                                   const struct graph *graph, uint32_t rank)
{
    *walk = (struct entry_walk){&run->tree, .current = run->tree.root};
    graph_read_stretches(graph, rank, &walk->packs);
    walk->stretch = (struct stretch_reader){&walk->packs, run->trace->first_locations[rank]};
}

static inline void entry_walk_deinit(struct entry_walk *walk)
{
    merge_deinit(&walk->packs);
}

static inline bool node_is_call(const struct node *node)
{
    return node->region->type == TYPE_MPI || node->region->type == TYPE_IO ||
           node->region->type == TYPE_GPU;
}

static inline const struct node *common_path(const struct node *first, const struct node *second)
{
    while (first != second)
        if (first->depth > second->depth)
            first = first->parent;
        else
            second = second->parent;
    return first;
}

/* Returns false after the last stretch. */
static inline bool entry_walk_next(struct entry_walk *walk)
{
    const struct node *before = walk->current;
    if (walk->was_certain && walk->stretch.ends_visit && before->parent)
        before = before->parent;
    if (!stretches_next_of_any_length(&walk->stretch))
        return false;
    const struct node *node = walk->node = calltree_node(walk->tree, walk->stretch.node);
    bool is_tool = node->region->type == TYPE_TOOL;
    walk->was_certain =
        !is_tool && !(node->region->traits & (TRAIT_CALLER | TRAIT_ESTIMATED | TRAIT_UNNAMED));
    if (G_LIKELY(walk->was_certain)) {
        /* A range that outlives a folded function goes on with no time between. */
        bool goes_on = node == walk->current && node->region->traits & TRAIT_RANGE;
        walk->kept = goes_on ? node : common_path(before, node);
        walk->current = node;
    } else {
        walk->kept = walk->current = !is_tool && node_is_call(before) ? before->parent : before;
    }
    return true;
}

/* The same on every process, unlike the nodes' ids. By node. */
static inline uint64_t *path_keys(const struct calltree *tree)
{
    uint64_t *keys = g_new0(uint64_t, tree->nodes->len);
    FOR_EACH (const struct node, node, tree->nodes)
        if (node->parent)
            keys[node->id] = mix_key(mix_key(keys[node->parent->id] + 1, node->region->id),
                                     node->site ? node->site->id + 1 : 0);
    return keys;
}
