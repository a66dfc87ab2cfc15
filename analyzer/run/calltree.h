/* The one tree of call paths that all ranks share, and the regions that it is made of. */
#pragma once

#include "analyzer/run/regions.h"

/* The calls of a region from one line; or the code after those, if the region is `after_call`. */
struct site {
    uint32_t id;
    const struct region *region;
    char *function; /* the full name of the one that holds the line */
    char *file;
    uint32_t line; /* 0 if only the function is known */
};

/* A parent has a lower id. The root has id 0 and stands for the time outside all regions. */
struct node {
    uint32_t id;
    uint32_t depth;
    const struct node *parent;
    const struct region *region;
    unsigned path_traits;    /* those that its region and the ones above had when it was made */
    const struct site *site; /* may be NULL */
};

enum {
    ROOT_NODE = 0,
    MOST_DEPTH = 512, /* a deeper path starts again under the pool, so no walk along one is long */
};

#define GPUS_NAME "(GPU)"

/* The regions for a GPU's work that has none of its own. */
enum stand_in_work { COPY_TO_GPU, COPY_FROM_GPU, COPY_AMONG_GPUS, OTHER_WORK, STAND_IN_COUNT };

struct calltree {
    GPtrArray *regions;
    GHashTable *regions_by_key;
    GPtrArray *sites;
    GHashTable *sites_by_key;
    const struct region *flush;
    const struct region *pool;
    const struct region *after_call; /* takes the own time of a region found by unwinding */
    const struct node *root;
    const struct node *gpus; /* above all kernels and copies, and where streams idle; or NULL */
    const struct region *stand_ins[STAND_IN_COUNT]; /* with that node */
    GMutex lock;
    GPtrArray *nodes;
    GHashTable *children;
};

void calltree_init(struct calltree *tree);
void calltree_deinit(struct calltree *tree);

/* The same region for the same name, place and type. Traits that follow from the name are added. */
struct region *calltree_region(struct calltree *tree, const struct region *model);

/* Likewise. The model's region is that which the site belongs to in a record or in a trace. */
const struct site *calltree_site(struct calltree *tree, const struct site *model);

/*
 * Safe on any thread, unlike calltree_node while the tree grows. Deep recursion is folded. `site`
 * counts only if it is one of the region's.
 */
const struct node *calltree_child_at(struct calltree *tree, const struct node *parent,
                                     const struct region *region, const struct site *site);

static inline const struct node *calltree_child(struct calltree *tree, const struct node *parent,
                                                const struct region *region)
{
    return calltree_child_at(tree, parent, region, NULL);
}

static inline const struct node *calltree_node(const struct calltree *tree, uint32_t id)
{
    return tree->nodes->pdata[id];
}

/* Whether the node, or one above it, has the trait. */
static inline bool node_is_within(const struct node *node, enum region_trait trait)
{
    return node->path_traits & trait;
}

/* What tells the calls of a region from one function, or the code after one call, from others. */
static inline uint32_t node_origin(const struct node *node)
{
    return node->site && node->region->traits & TRAIT_UNNAMED ? ~node->site->id - 1
           : node->parent                                     ? node->parent->region->id
                                                              : UINT32_MAX;
}

/* The whole path, as CSV and JSON have it. */
char *node_callpath(const struct node *node);
