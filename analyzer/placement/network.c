#include "analyzer/placement/network.h"

#include <stdlib.h>

static int compare_neighbours(const void *left, const void *right)
{
    return COMPARE(((const struct neighbour *)left)->rank, ((const struct neighbour *)right)->rank);
}

static bool is_link(const struct traffic *traffic, uint32_t rank_count)
{
    return traffic->bytes && traffic->sender != traffic->receiver && traffic->sender < rank_count &&
           traffic->receiver < rank_count;
}

static void join_directions(struct network *network)
{
    struct neighbour *all = network->neighbours;
    size_t kept = 0;
    for (uint32_t rank = 0; rank < network->rank_count; rank++) {
        size_t first = network->firsts[rank];
        size_t end = network->firsts[rank + 1];
        qsort(all + first, end - first, sizeof *all, compare_neighbours);
        network->firsts[rank] = kept;
        for (size_t index = first; index < end; index++)
            if (index > first && all[index].rank == all[kept - 1].rank)
                all[kept - 1].bytes += all[index].bytes;
            else
                all[kept++] = all[index];
    }
    network->firsts[network->rank_count] = kept;
}

struct network *network_create(const struct ledger *traffic, uint32_t rank_count, size_t most_pairs)
{
    g_autoptr(Network) network = g_new(struct network, 1);
    *network = (struct network){rank_count, g_new0(size_t, (size_t)rank_count + 2)};
    size_t *firsts = network->firsts;
    size_t pairs = 0;
    FOR_EACH_ROW (const struct traffic, row, traffic)
        if (is_link(row, rank_count)) {
            firsts[row->sender + 2]++;
            firsts[row->receiver + 2]++;
            pairs++;
        }
    if (pairs > most_pairs)
        return NULL;
    for (uint32_t rank = 0; rank < rank_count; rank++)
        firsts[rank + 2] += firsts[rank + 1];
    network->neighbours = g_new(struct neighbour, 2 * pairs + 1);
    FOR_EACH_ROW (const struct traffic, row, traffic)
        if (is_link(row, rank_count)) {
            network->neighbours[firsts[row->sender + 1]++] =
                (struct neighbour){row->receiver, row->bytes};
            network->neighbours[firsts[row->receiver + 1]++] =
                (struct neighbour){row->sender, row->bytes};
            network->bytes += row->bytes;
        }
    join_directions(network);
    return g_steal_pointer(&network);
}

void network_destroy(struct network *network)
{
    g_free(network->firsts);
    g_free(network->neighbours);
    g_free(network);
}

uint64_t network_bytes_between(const struct network *network, uint32_t first, uint32_t second)
{
    const struct neighbour *found = bsearch(
        &(struct neighbour){second}, network->neighbours + network->firsts[first],
        network->firsts[first + 1] - network->firsts[first], sizeof *found, compare_neighbours);
    return found ? found->bytes : 0;
}

uint64_t network_cut(const struct network *network, const uint32_t *node_of)
{
    uint64_t bytes = 0;
    for (uint32_t rank = 0; rank < network->rank_count; rank++)
        FOR_EACH_NEIGHBOUR(neighbour, network, rank)
    bytes +=
        neighbour->rank > rank && node_of[neighbour->rank] != node_of[rank] ? neighbour->bytes : 0;
    return bytes;
}
