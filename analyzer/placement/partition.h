/* Places the ranks of any network: METIS parts it, and then the nodes are filled exactly. */
#pragma once

#include "analyzer/placement/network.h"

/* Returns false if METIS fails. */
bool partition_place(const struct network *network, const GArray *node_sizes, uint32_t *node_of);

/* Swaps ranks between nodes while that cuts fewer bytes, within a bounded effort. */
void partition_improve(const struct network *network, const GArray *node_sizes, uint32_t *node_of);
