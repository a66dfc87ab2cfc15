/* The one tree of call paths that all ranks share, and the regions that it is made of. */
#pragma once

#include "analyzer/run/regions.h"

/* A parent has a lower id. The root has id 0 and stands for the time outside all regions. */
struct node {
    uint32_t id;
    uint32_t depth;
    const struct node *parent;
    const struct region *region;
    unsigned path_traits; /* those that its region and the ones above had when it was made */
};

enum {
    ROOT_NODE = 0,
    MOST_DEPTH = 512, /* a deeper path starts again under the pool, so no walk along one is long */
};

struct calltree {
    GPtrArray *regions;
    GHashTable *regions_by_key;
    const struct region *flush;
    const struct region *pool;
    const struct region *after_call; /* takes the own time of a region found by unwinding */
    const struct node *root;
    GMutex lock;
    GPtrArray *nodes;
    GHashTable *children;
};

void calltree_init(struct calltree *tree);
void calltree_deinit(struct calltree *tree);

/* The same region for the same name, place and type. Traits that follow from the name are added. */
struct region *calltree_region(struct calltree *tree, const struct region *model);

/* Safe on any thread, unlike calltree_node while the tree grows. Deep recursion is folded. */
const struct node *calltree_child(struct calltree *tree, const struct node *parent,
                                  const struct region *region);

static inline const struct node *calltree_node(const struct calltree *tree, uint32_t id)
{
    return tree->nodes->pdata[id];
}

/* Whether the node, or one above it, has the trait. */
static inline bool node_is_within(const struct node *node, enum region_trait trait)
{
    return node->path_traits & trait;
}

/*
 * The names from the outermost. With `most` above 0, only that many of the innermost, for a
 * sentence.
 */
char *node_path(const struct node *node, const char *separator, unsigned most);

/* The whole path, as CSV and JSON have it. */
char *node_callpath(const struct node *node);
