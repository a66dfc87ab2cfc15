/* Regions, and the one tree of call paths that all ranks share. */
#pragma once

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

enum region_type { TYPE_USER, TYPE_MPI, TYPE_OMP, TYPE_IO, TYPE_TOOL };

enum region_trait {
    TRAIT_INIT = 1 << 0,
    TRAIT_FINALIZE = 1 << 1,
    TRAIT_POLL = 1 << 2,
    TRAIT_SEND_WAITS = 1 << 3, /* a send that it completes can have a late receiver */
    TRAIT_NEIGHBOURHOOD = 1 << 4,
    TRAIT_PARALLEL = 1 << 5,
    TRAIT_TEAM_BARRIER = 1 << 6,
    TRAIT_CALLER = 1 << 7,    /* found by unwinding: its visits are not known */
    TRAIT_THROTTLED = 1 << 8, /* on any rank; it is folded into its callers on all */
    TRAIT_INLINED = 1 << 9,
    TRAIT_OUTLINED = 1 << 10, /* the body that Clang makes of an OpenMP construct */
    TRAITS_STARTUP = TRAIT_INIT | TRAIT_FINALIZE,
    TRAITS_FOLDED = TRAIT_THROTTLED | TRAIT_OUTLINED,
};

struct region {
    uint32_t id;
    enum region_type type;
    unsigned traits;
    uint32_t line;
    char *name;
    char *linkage;
    char *file;
};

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

/* The names from the outermost. With `most` above 0, only that many of the innermost, for a
 * sentence. */
char *node_path(const struct node *node, const char *separator, unsigned most);

/* The name without a C++ parameter list, for sentences and narrow tables. */
char *region_short_name(const struct region *region);

/* "solve (solver.c:18)". */
char *place_text(const struct region *region);
