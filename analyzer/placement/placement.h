/* Proposes which ranks should share a node, so that few bytes pass between nodes. */
#pragma once

#include "analyzer/placement/grid.h"

enum method { METHOD_PRESENT, METHOD_BLOCKS, METHOD_METIS };

typedef struct placement {
    uint32_t rank_count;
    GArray *node_sizes; /* of uint32_t */
    uint32_t *node_of;  /* by rank */
    struct grid grid;
    enum method method;
    bool was_run; /* else the present placement is that of ranks in their order */
    uint64_t bytes;
    uint64_t bytes_before; /* these two are between nodes */
    uint64_t bytes_after;
} Placement;

/* By rank, its node as the run had them, counted by their first ranks; NULL if one is not known. */
uint32_t *run_list_nodes(const struct run *run);

/* With 0 for `ranks_per_node` the nodes are the run's, which must be known. */
struct placement *placement_create(const struct run *run, const struct network *network,
                                   uint32_t ranks_per_node);
void placement_destroy(struct placement *placement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Placement, placement_destroy)

/* The ranks of the first node in their order, then those of the second, and so on. */
uint32_t *placement_list_ranks(const struct placement *placement);
