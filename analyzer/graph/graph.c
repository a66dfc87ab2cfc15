#include "analyzer/graph/graph.h"

#include "analyzer/shuffle/cluster.h"

struct graph *graph_create(const struct trace *trace, unsigned parts)
{
    struct graph *graph = g_new(struct graph, 1);
    *graph = (struct graph){
        .trace = trace,
        .parts = parts,
        .stretches = shuffle_create(trace->rank_count),
        .edges = shuffle_create(trace->rank_count),
        .synchronisations = shuffle_create(trace->rank_count),
        .links = shuffle_create(trace->rank_count),
        .gpu_shares = shuffle_create(trace->rank_count),
        .gpu_ties = LIST_OF(gpu_tie),
        .gpu_lags = g_new0(int64_t, trace->rank_count),
        .clocks = clocks_create(trace),
    };
    return graph;
}

void graph_destroy(struct graph *graph)
{
    shuffle_destroy(graph->stretches);
    shuffle_destroy(graph->edges);
    shuffle_destroy(graph->synchronisations);
    shuffle_destroy(graph->links);
    shuffle_destroy(graph->gpu_shares);
    g_array_unref(graph->gpu_ties);
    g_free(graph->gpu_lags);
    clocks_destroy(graph->clocks);
    g_free(graph);
}

void graph_add_synchronisation(struct graph *graph, const struct call *call, uint32_t group)
{
    if (!(graph->parts & GRAPH_SYNCHRONISATIONS))
        return;
    uint32_t rank = trace_location(graph->trace, call->location)->rank;
    struct synchronisation *sync =
        shuffle_add(graph->synchronisations, sizeof *sync,
                    (struct record_head){rank, 0, SYNC_GROUP, call->location, call->enter});
    *sync = (struct synchronisation){sync->head, call->leave, call->node, group};
}

void graph_finish(struct graph *graph)
{
    shuffle_finish(graph->stretches);
    shuffle_finish(graph->edges);
    shuffle_finish(graph->synchronisations);
    shuffle_finish(graph->links);
    shuffle_finish(graph->gpu_shares);
    cluster_sum(graph->tallies, TALLY_COUNT);
}

static enum reading reading_of(const struct graph *graph, unsigned parts)
{
    /* A pass that forgot to ask would find nothing, and give a wrong result without a sign. */
    g_assert(graph->parts & parts);
    return graph->consumed_parts & parts ? READ_LAST_TIME : READ_AND_KEEP;
}

void graph_read_stretches(const struct graph *graph, uint32_t rank, struct merge *merge)
{
    merge_init(merge, graph->stretches, rank, reading_of(graph, GRAPH_STRETCHES));
}

void graph_read_edges(const struct graph *graph, uint32_t rank, struct merge *merge)
{
    merge_init(merge, graph->edges, rank, reading_of(graph, GRAPH_EDGES));
}

void graph_read_synchronisations(const struct graph *graph, uint32_t rank, struct merge *merge)
{
    merge_init(merge, graph->synchronisations, rank, reading_of(graph, GRAPH_SYNCHRONISATIONS));
}
