#include "analyzer/placement/placement.h"

#include "analyzer/placement/partition.h"

uint32_t *run_list_nodes(const struct run *run)
{
    g_autofree uint32_t *node_of = g_new0(uint32_t, run->rank_count);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        uint32_t host = run_host_of(run, rank->rank);
        if (host == NO_ID)
            return NULL;
        if (!g_hash_table_contains(numbers, GUINT_TO_POINTER(host)))
            g_hash_table_insert(numbers, GUINT_TO_POINTER(host),
                                GUINT_TO_POINTER(g_hash_table_size(numbers)));
        node_of[rank->rank] =
            GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(host)));
    }
    return g_steal_pointer(&node_of);
}

static GArray *count_ranks(const uint32_t *node_of, uint32_t rank_count)
{
    GArray *sizes = g_array_new(false, true, sizeof(uint32_t));
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        g_array_set_size(sizes, MAX(sizes->len, node_of[rank] + 1));
        g_array_index(sizes, uint32_t, node_of[rank])++;
    }
    return sizes;
}

static void start_from_present(struct placement *placement, const struct run *run,
                               uint32_t ranks_per_node)
{
    uint32_t count = run->rank_count;
    g_autofree uint32_t *recorded = run_list_nodes(run);
    g_autoptr(GArray) sizes = count_ranks(recorded, recorded ? count : 0);
    placement->node_of = g_new0(uint32_t, count);
    for (uint32_t rank = 0; ranks_per_node && rank < count; rank++)
        placement->node_of[rank] = rank / ranks_per_node;
    placement->node_sizes =
        ranks_per_node ? count_ranks(placement->node_of, count) : g_array_ref(sizes);
    placement->was_run =
        recorded && sizes->len == placement->node_sizes->len &&
        !memcmp(sizes->data, placement->node_sizes->data, sizes->len * sizeof count);
    if (placement->was_run)
        memcpy(placement->node_of, recorded, count * sizeof count);
}

static void consider(struct placement *placement, const struct network *network, uint32_t *node_of,
                     enum method method)
{
    partition_improve(network, placement->node_sizes, node_of);
    uint64_t bytes = network_cut(network, node_of);
    if (bytes >= placement->bytes_after)
        return;
    memcpy(placement->node_of, node_of, placement->rank_count * sizeof *node_of);
    placement->bytes_after = bytes;
    placement->method = method;
}

struct placement *placement_create(const struct run *run, const struct network *network,
                                   uint32_t ranks_per_node)
{
    struct placement *placement = g_new(struct placement, 1);
    *placement =
        (struct placement){run->rank_count, .grid = grid_detect(network), .bytes = network->bytes};
    start_from_present(placement, run, ranks_per_node);
    placement->bytes_after = placement->bytes_before = network_cut(network, placement->node_of);
    if (!placement->bytes_before || placement->node_sizes->len == run->rank_count)
        return placement;
    g_autofree uint32_t *node_of = g_new(uint32_t, run->rank_count);
    if (placement->grid.axes) {
        grid_place(&placement->grid, network, placement->node_sizes, node_of);
        consider(placement, network, node_of, METHOD_BLOCKS);
    }
    if (partition_place(network, placement->node_sizes, node_of))
        consider(placement, network, node_of, METHOD_METIS);
    return placement;
}

void placement_destroy(struct placement *placement)
{
    g_array_unref(placement->node_sizes);
    g_free(placement->node_of);
    g_free(placement);
}

uint32_t *placement_list_ranks(const struct placement *placement)
{
    const GArray *sizes = placement->node_sizes;
    g_autofree uint32_t *nexts = g_new0(uint32_t, sizes->len + 1);
    for (unsigned node = 0; node < sizes->len; node++)
        nexts[node + 1] = nexts[node] + g_array_index(sizes, uint32_t, node);
    uint32_t *ranks = g_new(uint32_t, placement->rank_count);
    for (uint32_t rank = 0; rank < placement->rank_count; rank++)
        ranks[nexts[placement->node_of[rank]]++] = rank;
    return ranks;
}
