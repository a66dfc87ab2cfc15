/*
 * A pass that asks for the whole graph and prints it, with the least that it takes to run one.
 * Usage: list_graph EXPERIMENT BUDGET_BYTES OUTPUT [FROM_NS]. Each process writes OUTPUT.NUMBER.
 * Without FROM_NS the product's pass for waits runs first, and its values are printed too.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/passes/waits.h"
#include "analyzer/pipeline/pipeline.h"
#include "analyzer/shuffle/cluster.h"

static FILE *out;

static void print_call(const struct pass_input *input, struct call call)
{
    fprintf(out, " %u %s %" PRId64 " %" PRId64, call.location,
            calltree_node(&input->run->tree, call.node)->region->name,
            graph_enter(input->graph, &call), graph_leave(input->graph, &call));
}

static void print_edge(const struct pass_input *input, const struct edge *edge)
{
    static const char *const kinds[] = {
        [EDGE_MESSAGE] = "message", [EDGE_POSTING] = "posting",   [EDGE_COLLECTIVE] = "collective",
        [EDGE_ACCESS] = "access",   [EDGE_PROGRESS] = "progress", [EDGE_FORK] = "fork"};
    fputs(kinds[edge->head.kind], out);
    print_call(input, (struct call){edge->head.order, edge->leave, edge->node, edge->head.group});
    /* Another process's nodes are not known here, so the source goes without its name. */
    fprintf(out, " %u %" PRId64 " %" PRId64 "\n", edge->source.location,
            graph_enter(input->graph, &edge->source), edge->wait_ns);
}

static void print_membership(const struct pass_input *input, const struct membership *membership)
{
    const struct collective_part *part = &membership->part;
    fputs("member", out);
    print_call(input, part->call);
    fprintf(out, " %" PRId64 " %" PRIu64 " %d\n", part->head.order, membership->member_count,
            part->is_root);
}

static void list_edges(const struct pass_input *input, struct merge *edges, uint32_t location)
{
    graph_seek(input->graph, edges, location, input->window.from_ns);
    for (; merge_is_in(edges, location); merge_advance(edges))
        if (edge_of(edges->record))
            print_edge(input, edge_of(edges->record));
        else if (edges->record->kind == EDGE_MEMBERSHIP)
            print_membership(input, (const void *)edges->record);
}

static void list_stretches(const struct pass_input *input, struct merge *packs, uint32_t location)
{
    graph_seek(input->graph, packs, location, input->window.from_ns);
    for (struct stretch_reader stretch = {packs, location}; stretches_next(&stretch);) {
        if (stretch.node == ROOT_NODE)
            continue;
        fputs("stretch", out);
        print_call(input, (struct call){stretch.start, stretch.end, stretch.node, location});
        fputc('\n', out);
    }
}

static void list_rank(uint32_t rank, void *data)
{
    const struct pass_input *input = data;
    const uint32_t *first = &input->run->trace->first_locations[rank];
    struct merge edges;
    struct merge packs;
    graph_read_edges(input->graph, rank, &edges);
    graph_read_stretches(input->graph, rank, &packs);
    flockfile(out);
    for (uint32_t location = first[0]; location < first[1]; location++) {
        list_edges(input, &edges, location);
        list_stretches(input, &packs, location);
    }
    funlockfile(out);
    merge_deinit(&edges);
    merge_deinit(&packs);
}

static struct pass_result list_graph(const struct pass_input *input)
{
    workers_run_ranks("Listing", input->run->trace->rank_count, list_rank, (void *)input);
    return (struct pass_result){0};
}

enum { ALL_PARTS = GRAPH_STRETCHES | GRAPH_EDGES };

static const struct pass table[] = {
    {.function = measure_waits,
     .purpose = FOR_METRICS,
     .parts = GRAPH_WAITS,
     .read_once = GRAPH_WAITS},
    {.function = list_graph,
     .purpose = FOR_EXCERPT,
     .parts = ALL_PARTS,
     .read_once = ALL_PARTS,
     .takes_window = true},
    {0},
};

static bool list(const char *path, const struct analysis_request *request, GError **error)
{
    g_autoptr(Experiment) experiment = experiment_create();
    g_autoptr(Analysis) analysis = experiment_open(experiment, path, error)
                                       ? analyse(experiment, table, request, error)
                                       : NULL;
    for (int metric = 0; analysis && cluster_self() == 0 && metric < METRIC_COUNT; metric++)
        fprintf(out, "sum %s %.0f\n", metrics[metric].name, 1e9 * analysis->totals->sums[metric]);
    return analysis != NULL;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    struct analysis_request request = {FOR_EXCERPT, WHOLE_RUN, .repairs_clocks = true};
    if (argc > 4)
        request.window.from_ns = strtoll(argv[4], NULL, 10);
    else
        request.purposes |= FOR_METRICS;
    cluster_start(NULL);
    workers_set_count(2);
    store_init(strtoull(argv[2], NULL, 10));
    g_autofree char *path = g_strdup_printf("%s.%u", argv[3], cluster_self());
    out = fopen(path, "we");
    g_autoptr(GError) error = NULL;
    bool is_listed = out && list(argv[1], &request, &error) && fclose(out) == 0;
    if (error)
        fprintf(stderr, "%s\n", error->message);
    store_deinit();
    cluster_stop();
    return !is_listed;
}
