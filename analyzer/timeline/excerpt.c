#include "analyzer/timeline/excerpt.h"

#include "runtime/support/rank_lists.h"

/* Closes and opens visits so that the open ones are the node's path. */
static void move_to(const struct visitor *visitor, GArray *open, struct visit visit)
{
    const struct node *shared = visit.node;
    while (shared->depth > open->len ||
           (shared->depth && g_array_index(open, struct visit, shared->depth - 1).node != shared))
        shared = shared->parent;
    for (unsigned depth = open->len; depth > shared->depth; depth--) {
        struct visit *ended = &g_array_index(open, struct visit, depth - 1);
        ended->end = visit.start;
        if (!node_is_within(ended->node, TRAIT_ON_GPU) || node_is_gpu_work(ended->node))
            visitor->take(ended, visitor->data);
    }
    g_array_set_size(open, visit.node->depth);
    for (; visit.node != shared; visit.node = visit.node->parent)
        g_array_index(open, struct visit, visit.node->depth - 1) = visit;
}

static void walk_location(const struct pass_input *input, struct stretch_reader stretches)
{
    const struct calltree *tree = &input->run->tree;
    const struct location *location = trace_location(input->run->trace, stretches.location);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(struct visit));
    int64_t end = 0;
    while (end < input->window.until_ns && stretches_next(&stretches)) {
        end = MIN(clocks_aligned(input->graph->clocks, stretches.location, stretches.end),
                  input->window.until_ns);
        int64_t start =
            MAX(clocks_aligned(input->graph->clocks, stretches.location, stretches.start),
                input->window.from_ns);
        if (end > start)
            move_to(input->options, open,
                    (struct visit){location->rank, location->thread,
                                   calltree_node(tree, stretches.node), start});
    }
    move_to(input->options, open, (struct visit){.node = tree->root, .start = end});
}

/* Messages that end in one call come in no set order. */
static int compare_arrows(const void *left, const void *right)
{
    const struct arrow *first = left;
    const struct arrow *second = right;
    if (first->receiver != second->receiver)
        return COMPARE(first->receiver, second->receiver);
    if (first->received != second->received)
        return COMPARE(first->received, second->received);
    return first->sent != second->sent ? COMPARE(first->sent, second->sent)
                                       : COMPARE(first->sender, second->sender);
}

static void collect_arrows(const struct pass_input *input, uint32_t rank, GArray *arrows)
{
    const struct window *window = &input->window;
    struct merge edges;
    struct arrow arrow;
    for (graph_read_edges(input->graph, rank, &edges); edges.record; merge_advance(&edges))
        if (arrow_of(input->graph, edges.record, &arrow) && arrow.sent >= window->from_ns &&
            arrow.received <= window->until_ns &&
            rank_list_has(window->ranks, trace_location(input->run->trace, arrow.sender)->rank))
            g_array_append_val(arrows, arrow);
    merge_deinit(&edges);
}

static void excerpt_destroy(void *data)
{
    struct excerpt *excerpt = data;
    g_array_unref(excerpt->locations);
    g_array_unref(excerpt->arrows);
    g_free(excerpt);
}

struct pass_result walk_excerpt(const struct pass_input *input)
{
    const struct trace *trace = input->run->trace;
    struct excerpt *excerpt = g_new(struct excerpt, 1);
    *excerpt =
        (struct excerpt){input->run, g_array_new(false, false, sizeof(uint32_t)), LIST_OF(arrow)};
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        if (!rank_list_has(input->window.ranks, rank))
            continue;
        const uint32_t *first = &trace->first_locations[rank];
        struct merge packs;
        graph_read_stretches(input->graph, rank, &packs);
        for (uint32_t location = first[0]; location < first[1]; location++) {
            g_array_append_val(excerpt->locations, location);
            graph_seek(input->graph, &packs, location, input->window.from_ns);
            walk_location(input, (struct stretch_reader){&packs, location});
        }
        merge_deinit(&packs);
        collect_arrows(input, rank, excerpt->arrows);
    }
    g_array_sort(excerpt->arrows, compare_arrows);
    return (struct pass_result){.data = excerpt, .destroy = excerpt_destroy};
}
