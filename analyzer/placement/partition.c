#include "analyzer/placement/partition.h"

#include <math.h>
#include <metis.h>

/* METIS may count in 32 bits. */
static const double ALL_WEIGHTS = 1 << 28;
static const int64_t MOST_EFFORT = 1000000000; /* in looks at a neighbour */

enum { MOST_ROUNDS = 8, FEW_RANKS = 2048, TRIES_FOR_FEW = 20 };

/* Recursive bisection keeps closer to the sizes than METIS's other method. */
static bool call_metis(const struct network *network, const GArray *node_sizes, uint32_t *node_of)
{
    idx_t count = (idx_t)network->rank_count;
    idx_t nodes = (idx_t)node_sizes->len;
    size_t links = network->firsts[count];
    g_autofree idx_t *firsts = g_new(idx_t, count + 1);
    g_autofree idx_t *ranks = g_new(idx_t, links + 1);
    g_autofree idx_t *weights = g_new(idx_t, links + 1);
    g_autofree idx_t *parts = g_new(idx_t, count);
    g_autofree real_t *shares = g_new(real_t, nodes);
    for (idx_t rank = 0; rank <= count; rank++)
        firsts[rank] = (idx_t)network->firsts[rank];
    for (size_t link = 0; link < links; link++) {
        ranks[link] = (idx_t)network->neighbours[link].rank;
        weights[link] = (idx_t)ceil(ALL_WEIGHTS * (double)network->neighbours[link].bytes /
                                    (double)network->bytes);
    }
    for (idx_t node = 0; node < nodes; node++)
        shares[node] = (real_t)g_array_index(node_sizes, uint32_t, node) / (real_t)count;
    idx_t options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;
    options[METIS_OPTION_NCUTS] =
        count <= FEW_RANKS && links <= (size_t)FEW_RANKS * 64 ? TRIES_FOR_FEW : 1;
    if (METIS_PartGraphRecursive(&count, &(idx_t){1}, firsts, ranks, NULL, NULL, weights, &nodes,
                                 shares, NULL, options, &(idx_t){0}, parts) != METIS_OK)
        return false;
    for (idx_t rank = 0; rank < count; rank++)
        node_of[rank] = parts[rank];
    return true;
}

static int64_t bytes_to_node(const struct network *network, const uint32_t *node_of, uint32_t rank,
                             uint32_t node)
{
    uint64_t bytes = 0;
    FOR_EACH_NEIGHBOUR(neighbour, network, rank)
    bytes += node_of[neighbour->rank] == node ? neighbour->bytes : 0;
    return (int64_t)bytes;
}

/* Of the other nodes that are allowed, the one with most of its bytes; NO_ID if none has any. */
static uint32_t closest_node(const struct network *network, const uint32_t *node_of, uint32_t rank,
                             const int64_t *room, uint64_t *sums)
{
    uint32_t best = NO_ID;
    FOR_EACH_NEIGHBOUR(neighbour, network, rank)
    {
        uint32_t node = node_of[neighbour->rank];
        sums[node] += neighbour->bytes;
        if (node != node_of[rank] && (!room || room[node] > 0) &&
            (best == NO_ID || sums[node] > sums[best]))
            best = node;
    }
    FOR_EACH_NEIGHBOUR(neighbour, network, rank)
    sums[node_of[neighbour->rank]] = 0;
    return best;
}

struct attachment {
    int64_t bytes;
    uint32_t rank;
};

static int compare_attachments(const void *left, const void *right)
{
    return COMPARE(((const struct attachment *)left)->bytes,
                   ((const struct attachment *)right)->bytes);
}

/* The loosest ranks leave the nodes that have too many: first for a neighbour's, then for any. */
static void fill_exactly(const struct network *network, const GArray *node_sizes, uint32_t *node_of)
{
    g_autofree int64_t *room = g_new(int64_t, node_sizes->len);
    g_autofree uint64_t *sums = g_new0(uint64_t, node_sizes->len);
    g_autoptr(GArray) loosest = LIST_OF(attachment);
    for (unsigned node = 0; node < node_sizes->len; node++)
        room[node] = g_array_index(node_sizes, uint32_t, node);
    for (uint32_t rank = 0; rank < network->rank_count; rank++) {
        room[node_of[rank]]--;
        struct attachment own = {bytes_to_node(network, node_of, rank, node_of[rank]), rank};
        g_array_append_val(loosest, own);
    }
    g_array_sort(loosest, compare_attachments);
    uint32_t spare = 0;
    for (int takes_any = 0; takes_any < 2; takes_any++)
        FOR_EACH_IN (const struct attachment, own, loosest) {
            if (room[node_of[own->rank]] >= 0)
                continue;
            while (room[spare] <= 0)
                spare++;
            uint32_t node = closest_node(network, node_of, own->rank, room, sums);
            if (node == NO_ID && !takes_any)
                continue;
            room[node_of[own->rank]]++;
            node_of[own->rank] = node == NO_ID ? spare : node;
            room[node_of[own->rank]]--;
        }
}

bool partition_place(const struct network *network, const GArray *node_sizes, uint32_t *node_of)
{
    if (!call_metis(network, node_sizes, node_of))
        return false;
    fill_exactly(network, node_sizes, node_of);
    return true;
}

struct swapper {
    const struct network *network;
    uint32_t *node_of;
    uint32_t *firsts;  /* by node, and one more: where its members begin */
    uint32_t *members; /* these two are each other's inverse */
    uint32_t *seats;
    int64_t effort;
};

static int64_t gain_of_move(struct swapper *swapper, uint32_t rank, uint32_t node)
{
    const struct network *network = swapper->network;
    swapper->effort += 1 + 2 * (int64_t)(network->firsts[rank + 1] - network->firsts[rank]);
    return bytes_to_node(network, swapper->node_of, rank, node) -
           bytes_to_node(network, swapper->node_of, rank, swapper->node_of[rank]);
}

static bool try_swap(struct swapper *swapper, uint32_t rank, uint32_t node)
{
    int64_t own = gain_of_move(swapper, rank, node);
    uint32_t home = swapper->node_of[rank];
    uint32_t partner = NO_ID;
    int64_t best = 0;
    for (uint32_t seat = swapper->firsts[node]; own > 0 && seat < swapper->firsts[node + 1];
         seat++) {
        uint32_t other = swapper->members[seat];
        int64_t gain = own + gain_of_move(swapper, other, home) -
                       2 * (int64_t)network_bytes_between(swapper->network, rank, other);
        partner = gain > best ? other : partner;
        best = MAX(best, gain);
    }
    if (partner == NO_ID)
        return false;
    uint32_t seat = swapper->seats[rank];
    swapper->members[swapper->seats[rank] = swapper->seats[partner]] = rank;
    swapper->members[swapper->seats[partner] = seat] = partner;
    swapper->node_of[rank] = node;
    swapper->node_of[partner] = home;
    return true;
}

void partition_improve(const struct network *network, const GArray *node_sizes, uint32_t *node_of)
{
    uint32_t count = network->rank_count;
    g_autofree uint32_t *firsts = g_new0(uint32_t, node_sizes->len + 2);
    g_autofree uint32_t *members = g_new(uint32_t, count);
    g_autofree uint32_t *seats = g_new(uint32_t, count);
    g_autofree uint64_t *sums = g_new0(uint64_t, node_sizes->len);
    for (unsigned node = 0; node < node_sizes->len; node++)
        firsts[node + 2] = firsts[node + 1] + g_array_index(node_sizes, uint32_t, node);
    for (uint32_t rank = 0; rank < count; rank++)
        members[seats[rank] = firsts[node_of[rank] + 1]++] = rank;
    struct swapper swapper = {network, node_of, firsts, members, seats};
    bool has_swapped = true;
    for (int round = 0; round < MOST_ROUNDS && has_swapped; round++) {
        has_swapped = false;
        for (uint32_t rank = 0; rank < count && swapper.effort < MOST_EFFORT; rank++) {
            uint32_t node = closest_node(network, node_of, rank, NULL, sums);
            has_swapped |= node != NO_ID && try_swap(&swapper, rank, node);
        }
    }
}
