/* The point-to-point bytes between ranks, in both directions together, as a graph. */
#pragma once

#include "analyzer/run/run.h"

struct neighbour {
    uint32_t rank;
    uint64_t bytes;
};

typedef struct network {
    uint32_t rank_count;
    size_t *firsts; /* by rank, and one more: where its neighbours begin, which are in order */
    struct neighbour *neighbours;
    uint64_t bytes;
} Network;

/* NULL if more than so many pairs of a sender and a receiver have bytes. */
struct network *network_create(const struct ledger *traffic, uint32_t rank_count,
                               size_t most_pairs);
void network_destroy(struct network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_destroy)

#define FOR_EACH_NEIGHBOUR(neighbour, network, rank)                                          \
    for (const struct neighbour *neighbour = (network)->neighbours + (network)->firsts[rank]; \
         neighbour < (network)->neighbours + (network)->firsts[(rank) + 1]; neighbour++)

uint64_t network_bytes_between(const struct network *network, uint32_t first, uint32_t second);

/* The bytes between ranks on different nodes. */
uint64_t network_cut(const struct network *network, const uint32_t *node_of);
