#include "analyzer/passes/critical_path.h"

struct charging_job {
    const struct pass_input *input;
    struct shuffle *spans;
    struct ledger *values;
};

static void charge_location(const struct charging_job *job, struct merge *spans,
                            struct merge *packs)
{
    const struct run *run = job->input->run;
    uint32_t index = spans->record->group;
    const struct location *location = trace_location(run->trace, index);
    g_autofree int64_t *sums = g_new0(int64_t, run->tree.nodes->len);
    struct stretch_reader stretch = {packs, index};
    for (; merge_is_in(spans, index); merge_advance(spans)) {
        const struct critical_span *span = (const void *)spans->record;
        struct time_span part = span_common((struct time_span){span->head.order, span->end},
                                            run_rank(run, location->rank)->window);
        do
            sums[stretch.node] += span_overlap(part, stretch.start, stretch.end);
        while (stretch.end < span->end && stretches_next(&stretch));
    }
    bool has_outside = run_works_outside_regions(run);
    for (uint32_t node = has_outside ? ROOT_NODE : ROOT_NODE + 1; node < run->tree.nodes->len;
         node++)
        values_add(job->values, (struct value){node, location->rank, location->thread,
                                               METRIC_CRITICAL_PATH, to_seconds(sums[node])});
}

static void charge_rank(uint32_t rank, void *data)
{
    const struct charging_job *job = data;
    struct merge spans;
    struct merge packs;
    merge_init(&spans, job->spans, rank, job->input->has_readers ? READ_AND_KEEP : READ_LAST_TIME);
    graph_read_stretches(job->input->graph, rank, &packs);
    while (spans.record)
        charge_location(job, &spans, &packs);
    merge_deinit(&spans);
    merge_deinit(&packs);
}

void critical_path_charge(const struct pass_input *input, struct shuffle *spans,
                          struct ledger *values)
{
    workers_run_ranks("Following the critical path", input->run->trace->rank_count, charge_rank,
                      &(struct charging_job){input, spans, values});
}
