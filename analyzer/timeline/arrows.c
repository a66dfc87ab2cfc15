#include "analyzer/timeline/arrows.h"

#include "runtime/support/lookup.h"

struct arrows_job {
    const struct timeline *timeline;
    const struct pass_input *input;
    GArray **by_rank; /* of the receiver */
};

struct message {
    uint64_t channel;
    int64_t stamp;
    struct arrow arrow;
};

static int compare_messages(const void *left, const void *right)
{
    const struct message *first = left;
    const struct message *second = right;
    return first->channel != second->channel ? COMPARE(first->channel, second->channel)
                                             : COMPARE(first->stamp, second->stamp);
}

static void add_if_shown(const struct arrows_job *job, const struct message_edge *message,
                         GArray *shown)
{
    const struct timeline *timeline = job->timeline;
    const struct graph *graph = job->input->graph;
    const struct edge *edge = &message->edge;
    uint32_t location = edge->head.group;
    struct arrow arrow = {graph_enter(graph, &edge->source),
                          clocks_aligned(graph->clocks, location, edge->leave),
                          timeline->row_of[edge->source.location], timeline->row_of[location]};
    if (!edge->is_probe && arrow.sender != NO_ID && arrow.receiver != NO_ID &&
        arrow.sent >= job->input->window.from_ns && arrow.received <= job->input->window.until_ns &&
        mix_key(message->channel, message->stamp) % timeline->arrow_odds == 0)
        g_array_append_vals(shown, &(struct message){message->channel, message->stamp, arrow}, 1);
}

static void collect_rank(uint32_t rank, void *data)
{
    const struct arrows_job *job = data;
    g_autoptr(GArray) shown = LIST_OF(message);
    struct merge edges;
    for (graph_read_edges(job->input->graph, rank, &edges); edges.record; merge_advance(&edges))
        if (edges.record->kind == EDGE_MESSAGE)
            add_if_shown(job, (const void *)edges.record, shown);
    merge_deinit(&edges);
    g_array_sort(shown, compare_messages);
    job->by_rank[rank] = LIST_OF(arrow);
    FOR_EACH_IN (const struct message, message, shown)
        g_array_append_vals(job->by_rank[rank], &message->arrow, 1);
}

void arrows_collect(struct timeline *timeline, const struct pass_input *input)
{
    uint32_t rank_count = input->run->trace->rank_count;
    g_autofree GArray **by_rank = g_new0(GArray *, rank_count);
    workers_run("Drawing messages", 0, rank_count, collect_rank,
                &(struct arrows_job){timeline, input, by_rank});
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        g_array_append_vals(timeline->arrows, by_rank[rank]->data, by_rank[rank]->len);
        g_array_unref(by_rank[rank]);
    }
}
