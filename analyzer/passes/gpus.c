#include "analyzer/passes/gpus.h"

#include "analyzer/shuffle/cluster.h"
#include "runtime/support/lookup.h"

struct gpus_job {
    const struct pass_input *input;
    struct ledger *values;
    GArray *loads;
};

struct busy_span {
    struct time_span span;
    uint32_t node;
    const struct stream *stream;
};

/* Of a cover: spans that are sorted and apart. */
struct cover_span {
    struct time_span span;
    int64_t earlier_ns;
};

static int compare_spans(const void *left, const void *right)
{
    return COMPARE(((const struct busy_span *)left)->span.from,
                   ((const struct busy_span *)right)->span.from);
}

static GArray *list_work(const struct pass_input *input, uint32_t rank, struct time_span within)
{
    const struct run *run = input->run;
    const uint32_t *first = &run->trace->first_locations[rank];
    GArray *spans = LIST_OF(busy_span);
    struct merge packs;
    graph_read_stretches(input->graph, rank, &packs);
    for (uint32_t location = trace_first_stream(run->trace, rank); location < first[1]; location++)
        for (struct stretch_reader stretch = {&packs, location}; stretches_next(&stretch);) {
            struct busy_span work = {
                span_common(within, (struct time_span){stretch.start, stretch.end}), stretch.node,
                run_stream(run, rank, location - first[0])};
            if (work.stream && stretch.node != run->tree.gpus->id &&
                work.span.from < work.span.until)
                g_array_append_val(spans, work);
        }
    merge_deinit(&packs);
    g_array_sort(spans, compare_spans);
    return spans;
}

static bool is_copy(const struct run *run, const struct busy_span *work)
{
    return calltree_node(&run->tree, work->node)->region->traits & TRAIT_COPY;
}

/* `gpu` is NO_ID for all. */
static GArray *cover_of(const struct run *run, const GArray *works, uint32_t gpu, bool has_copies)
{
    GArray *cover = LIST_OF(cover_span);
    struct cover_span *last = NULL;
    FOR_EACH_IN (const struct busy_span, work, works) {
        if ((gpu != NO_ID && work->stream->gpu != gpu) || (!has_copies && is_copy(run, work)))
            continue;
        if (last && work->span.from <= last->span.until) {
            last->span = span_around(last->span, work->span);
            continue;
        }
        struct cover_span next = {work->span,
                                  last ? last->earlier_ns + last->span.until - last->span.from : 0};
        g_array_append_val(cover, next);
        last = &g_array_index(cover, struct cover_span, cover->len - 1);
    }
    return cover;
}

static int64_t covered_until(const GArray *cover, int64_t time)
{
    const struct cover_span *spans = (const struct cover_span *)cover->data;
    unsigned low = 0;
    for (unsigned high = cover->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (spans[middle].span.from < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? spans[low - 1].earlier_ns + span_overlap(spans[low - 1].span, 0, time) : 0;
}

/* `sums` is by thread and node. */
static void add_uncovered(struct lookup *sums, uint64_t key, const GArray *cover,
                          struct time_span span)
{
    if (span.from < span.until)
        *(int64_t *)lookup_make(sums, key, sizeof(int64_t)) += span.until - span.from -
                                                               covered_until(cover, span.until) +
                                                               covered_until(cover, span.from);
}

static void measure_gpu(const struct gpus_job *job, const GArray *works, uint32_t gpu,
                        struct lookup *idle)
{
    const struct run *run = job->input->run;
    g_autoptr(GArray) kernels = cover_of(run, works, gpu, false);
    g_autoptr(GArray) all = cover_of(run, works, gpu, true);
    FOR_EACH_IN (const struct busy_span, work, works)
        if (work->stream->gpu == gpu && is_copy(run, work))
            add_uncovered(idle, pair_key(work->stream->thread, work->node), kernels, work->span);
    workers_append(job->loads, &(struct gpu_load){to_seconds(covered_until(kernels, INT64_MAX)),
                                                  to_seconds(covered_until(all, INT64_MAX))});
}

static void measure_host(const struct pass_input *input, uint32_t rank, const GArray *works,
                         struct time_span within, struct lookup *idle)
{
    g_autoptr(GArray) cover = cover_of(input->run, works, NO_ID, true);
    struct merge packs;
    graph_read_stretches(input->graph, rank, &packs);
    for (struct stretch_reader stretch = {&packs, input->run->trace->first_locations[rank]};
         stretches_next(&stretch);)
        if (stretch.node != ROOT_NODE || run_works_outside_regions(input->run))
            add_uncovered(idle, stretch.node, cover,
                          span_common(within, (struct time_span){stretch.start, stretch.end}));
    merge_deinit(&packs);
}

static void measure_rank(uint32_t rank, void *data)
{
    const struct gpus_job *job = data;
    const struct run *run = job->input->run;
    const struct rank_facts *facts = run_rank(run, rank);
    if (!facts->stream_count || facts->damage)
        return;
    struct time_span within = span_common(facts->window, rank_parallel_span(facts));
    g_autoptr(GArray) works = list_work(job->input, rank, within);
    struct lookup idle;
    lookup_init(&idle, g_free);
    uint32_t gpus = 0;
    for (uint32_t index = 0; index < facts->stream_count; index++)
        if (g_array_index(run->streams, struct stream, facts->first_stream + index).gpu == gpus)
            measure_gpu(job, works, gpus++, &idle);
    measure_host(job->input, rank, works, within, &idle);
    uint64_t key;
    const int64_t *ns;
    LOOKUP_EACH (&idle, key, ns)
        values_add(job->values, (struct value){(uint32_t)key, rank, key >> 32, METRIC_GPU_IDLE,
                                               to_seconds(*ns)});
    lookup_deinit(&idle);
}

static void results_destroy(void *data)
{
    struct gpu_results *results = data;
    g_array_unref(results->loads);
    g_array_unref(results->ties);
    g_free(results);
}

static int compare_ties(const void *left, const void *right)
{
    const struct gpu_tie *first = left;
    const struct gpu_tie *second = right;
    return COMPARE(pair_key(first->rank, first->thread), pair_key(second->rank, second->thread));
}

struct pass_result measure_gpus(const struct pass_input *input)
{
    const struct run *run = input->run;
    if (!run_has_gpus(run))
        return (struct pass_result){0};
    struct gpu_results *results = g_new(struct gpu_results, 1);
    *results = (struct gpu_results){LIST_OF(gpu_load), g_array_copy(input->graph->gpu_ties)};
    struct gpus_job job = {input, values_create(), results->loads};
    workers_run_ranks("Measuring the GPUs", run->trace->rank_count, measure_rank, &job);
    FOR_EACH_IN (const struct gpu_tie, tie, results->ties)
        values_add(job.values, (struct value){tie->work, tie->rank, tie->thread, METRIC_DELAY_SHORT,
                                              to_seconds(tie->waited_ns)});
    cluster_gather(results->loads);
    cluster_gather(results->ties);
    g_array_sort(results->ties, compare_ties);
    FOR_EACH_IN (struct gpu_tie, tie, results->ties) {
        tie->work = run_home_node(run, tie->rank, tie->work);
        tie->call = run_home_node(run, tie->rank, tie->call);
    }
    return (struct pass_result){job.values, results, results_destroy};
}
