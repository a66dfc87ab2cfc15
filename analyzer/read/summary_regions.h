/* What a rank's records of regions, sites, call paths and sampled places are in a call tree. */
#pragma once

#include "analyzer/run/calltree.h"
#include "runtime/writer/summary.h"

/* These two give NULL if the summary does not define it. `id` is a region's. */
struct region *summary_region(const struct summary *summary, uint32_t id, struct calltree *tree);
const struct site *summary_site(const struct summary *summary, uint32_t id, struct calltree *tree);

/* The function of a place, with these traits added. */
const struct region *place_function(const struct place_record *place, unsigned traits,
                                    struct calltree *tree);

struct recorded_path {
    const struct node *node;
    const struct region *region; /* differs from the node's if it is folded; NULL outside all */
    const struct site *site;
};

/* Of struct recorded_path, by the id of the node's record. */
GHashTable *summary_paths(const struct summary *summary, struct calltree *tree);

/* NULL if there is none. */
static inline const struct recorded_path *recorded_path(GHashTable *paths, uint32_t id)
{
    return g_hash_table_lookup(paths, GUINT_TO_POINTER(id));
}

/* The node that takes the path's own time. */
const struct node *recorded_path_own(const struct recorded_path *path, struct calltree *tree);
