#include "analyzer/passes/waits.h"

#include "runtime/support/lookup.h"

enum { WRONG_ORDER_MEMORY = 100 };

struct waits_job {
    const struct run *run;
    const struct graph *graph;
    struct ledger *values;
    struct shuffle *settled; /* NULL unless a later pass reads them */
};

struct late_send {
    int64_t sent;
    int64_t ns;
    int64_t *wrong_order; /* where it is charged if it turns out to be that; NULL once it has */
};

struct span {
    int64_t start;
    int64_t end;
};

struct settler {
    const struct waits_job *job;
    uint32_t rank;
    uint32_t location;
    struct time_span window;
    uint32_t serial;
    struct lookup sums;    /* nanoseconds by node and metric */
    GArray *interruptions; /* of struct span: the regions within the call at hand */
    struct late_send recent[WRONG_ORDER_MEMORY];
    uint64_t late_sends;
    int64_t latest_sent; /* no less than that of any in `recent` that is not yet charged */
};

static int64_t *sum_of(struct settler *settler, uint32_t node, enum metric metric)
{
    return lookup_make(&settler->sums, pair_key(node, metric), sizeof(int64_t));
}

/* How much of an aligned span a location spent flushing. */
static int64_t flush_overlap(const struct waits_job *job, uint32_t location, int64_t start,
                             int64_t end)
{
    const struct flush *flushes = (const struct flush *)job->run->flushes->data;
    size_t low = 0;
    for (size_t high = job->run->flushes->len; low < high;) {
        size_t middle = (low + high) / 2;
        const struct flush *flush = &flushes[middle];
        if (flush->location < location ||
            (flush->location == location &&
             clocks_aligned(job->graph->clocks, location, flush->end) <= start))
            low = middle + 1;
        else
            high = middle;
    }
    int64_t overlap = 0;
    for (; low < job->run->flushes->len && flushes[low].location == location; low++) {
        int64_t from = clocks_aligned(job->graph->clocks, location, flushes[low].start);
        if (from >= end)
            break;
        overlap += MIN(clocks_aligned(job->graph->clocks, location, flushes[low].end), end) -
                   MAX(from, start);
    }
    return overlap;
}

static void note_receipt(struct settler *settler, int64_t sent)
{
    if (G_LIKELY(sent >= settler->latest_sent))
        return;
    for (size_t index = 0; index < MIN(settler->late_sends, WRONG_ORDER_MEMORY); index++) {
        struct late_send *late = &settler->recent[index];
        if (late->wrong_order && late->sent > sent) {
            *late->wrong_order += late->ns;
            late->wrong_order = NULL;
        }
    }
    settler->latest_sent = sent;
}

/* The graph itself tells which kernels a wait for a GPU is owed to. */
static bool has_cost(const struct edge *wait)
{
    return wait->until != NO_TIME && wait->head.kind != EDGE_GPU &&
           wait->metric != METRIC_EARLY_REDUCE && wait->metric != METRIC_EARLY_SCAN &&
           wait->metric != METRIC_WAIT_FINALIZE;
}

static void keep_wait(struct settler *settler, const struct edge *wait, int64_t ns,
                      int64_t flush_ns, bool continues)
{
    const struct waits_job *job = settler->job;
    const struct call *cause = &wait->source;
    struct settled_wait model = {
        .sync = {.leave = wait->leave, .node = wait->node, .peer = cause->location},
        .wait_end = clocks_aligned(job->graph->clocks, settler->location,
                                   wait->until == NO_TIME ? wait->head.order + ns : wait->until),
        .serial = settler->serial++,
        .metric = wait->metric,
        .has_cost = ns > 0 && has_cost(wait),
        .synchronises_all = wait->synchronises_all,
        .continues = continues,
        .ns = ns,
        .until = wait->until,
    };
    struct settled_wait *kept = shuffle_add(
        job->settled, sizeof *kept + (flush_ns ? sizeof flush_ns : 0),
        (struct record_head){settler->rank, 0, SYNC_WAITER, settler->location, wait->head.order});
    model.sync.head = kept->sync.head;
    *kept = model;
    if (flush_ns)
        *kept->flush_ns = flush_ns;
    if (wait->until == NO_TIME)
        return;
    uint32_t rank = trace_location(job->run->trace, cause->location)->rank;
    kept = shuffle_add(job->settled, offsetof(struct settled_wait, ns),
                       (struct record_head){rank, 0, SYNC_CAUSER, cause->location, cause->enter});
    model.sync =
        (struct synchronisation){kept->sync.head, cause->leave, cause->node, settler->location};
    memcpy(kept, &model, offsetof(struct settled_wait, ns));
}

/* How much of a span of the call at hand a location spent flushing. */
static int64_t flushed_ns(const struct settler *settler, uint32_t location, struct span span)
{
    int64_t start = clocks_aligned(settler->job->graph->clocks, settler->location, span.start);
    return flush_overlap(settler->job, location, start, start + span.end - span.start);
}

/*
 * The call's own time in a span, without the regions within it. Unless `flusher` is NO_ID, only the
 * part of that for which that location flushed.
 */
static int64_t own_ns(const struct settler *settler, struct span span, uint32_t flusher)
{
    int64_t ns = flusher == NO_ID ? span.end - span.start : flushed_ns(settler, flusher, span);
    FOR_EACH_IN (const struct span, inner, settler->interruptions) {
        struct span both = {MAX(span.start, inner->start), MIN(span.end, inner->end)};
        if (both.start < both.end)
            ns -= flusher == NO_ID ? both.end - both.start : flushed_ns(settler, flusher, both);
    }
    return MAX(ns, 0);
}

static struct span within_window(const struct settler *settler, struct span span)
{
    int64_t start = MAX(span.start, settler->window.from);
    return (struct span){start, start + span_overlap(settler->window, span.start, span.end)};
}

/* Without the time for which the waiter flushed. */
static int64_t waited_ns(const struct settler *settler, struct span span)
{
    int64_t ns = own_ns(settler, span, NO_ID);
    return G_LIKELY(!settler->job->run->flushes->len)
               ? ns
               : ns - MIN(ns, own_ns(settler, span, settler->location));
}

static void charge_completion(struct settler *settler, const struct inner_span *completion)
{
    if (completion->ns)
        *sum_of(settler, completion->node, completion->metric) +=
            own_ns(settler,
                   within_window(settler,
                                 (struct span){completion->end - completion->ns, completion->end}),
                   NO_ID);
}

static void charge(struct settler *settler, const struct edge *wait, bool continues)
{
    const struct waits_job *job = settler->job;
    struct span whole = {edge_wait_start(wait), edge_wait_start(wait) + wait->wait_ns};
    struct span span = within_window(settler, whole);
    int64_t ns = waited_ns(settler, span);
    int64_t tool_ns = 0;
    if (G_UNLIKELY(job->run->flushes->len) && wait->head.kind != EDGE_GPU) {
        tool_ns = MIN(ns, own_ns(settler, span, wait->source.location));
        *sum_of(settler, wait->node, METRIC_FLUSH_WAIT) += tool_ns;
    }
    if (wait->metric < METRIC_COUNT)
        *sum_of(settler, wait->node, wait->metric) += ns - tool_ns;
    if (wait->metric == METRIC_LATE_SENDER) {
        settler->recent[settler->late_sends++ % WRONG_ORDER_MEMORY] = (struct late_send){
            wait->ready, ns - tool_ns, sum_of(settler, wait->node, METRIC_WRONG_ORDER)};
        settler->latest_sent = MAX(settler->latest_sent, wait->ready);
    }
    if (!job->settled)
        return;
    if (span.end - span.start != wait->wait_ns) {
        ns = waited_ns(settler, whole);
        tool_ns = wait->head.kind == EDGE_GPU
                      ? 0
                      : MIN(ns, own_ns(settler, whole, wait->source.location));
    }
    keep_wait(settler, wait, ns, tool_ns, continues);
}

/* Of one call's waits only the longest counts, and a late receiver only if there is no other. */
static bool outranks(const struct edge *wait, const struct edge *other)
{
    bool is_late_receiver = wait->metric == METRIC_LATE_RECEIVER;
    if (is_late_receiver != (other->metric == METRIC_LATE_RECEIVER))
        return !is_late_receiver;
    if (wait->wait_ns != other->wait_ns || wait->ready != other->ready)
        return wait->wait_ns != other->wait_ns ? wait->wait_ns > other->wait_ns
                                               : wait->ready > other->ready;
    return pair_key(wait->source.location, wait->metric) <
           pair_key(other->source.location, other->metric);
}

/* When the message was sent that this record says was received; INT64_MAX if it is of no such. */
static int64_t sending_time(const struct record_head *record)
{
    if (record->kind == EDGE_RECEIPT)
        return ((const struct receipt *)record)->ready;
    const struct edge *edge = edge_of(record);
    return record->kind == EDGE_MESSAGE && (edge->is_wait || !edge->is_probe) ? edge->ready
                                                                              : INT64_MAX;
}

static void settle_call(struct settler *settler, struct merge *merge)
{
    struct edge longest = {.wait_ns = -1};
    struct edge progress;
    bool has_progress = false;
    struct inner_span completion = {.ns = 0}; /* held until the interruptions are known */
    int64_t earliest_sent = INT64_MAX;
    int64_t enter = merge->record->order;
    for (; merge_is_in(merge, settler->location) && merge->record->order == enter;
         merge_advance(merge)) {
        const struct edge *edge = edge_of(merge->record);
        const struct inner_span *span = (const void *)merge->record;
        int64_t sent = sending_time(merge->record);
        earliest_sent = MIN(earliest_sent, sent);
        if (G_UNLIKELY(merge->record->kind == EDGE_PROGRESS)) {
            progress = *edge;
            has_progress = true;
        } else if (edge && edge->is_wait && (longest.wait_ns < 0 || outranks(edge, &longest))) {
            longest = *edge;
        } else if (merge->record->kind == EDGE_INTERRUPTION) {
            g_array_append_vals(settler->interruptions,
                                &(struct span){span->end - span->ns, span->end}, 1);
        } else if (merge->record->kind == EDGE_COMPLETION) {
            charge_completion(settler, &completion);
            completion = *span;
        }
    }
    charge_completion(settler, &completion);
    note_receipt(settler, earliest_sent);
    if (longest.wait_ns >= 0)
        charge(settler, &longest, false);
    if (has_progress)
        charge(settler, &progress,
               longest.wait_ns > 0 && has_cost(&longest) &&
                   longest.source.location == progress.source.location);
    settler->interruptions->len = 0;
}

static void settle_rank(uint32_t rank, void *data)
{
    const struct waits_job *job = data;
    struct merge merge;
    graph_read_edges(job->graph, rank, &merge);
    g_autoptr(GArray) interruptions = g_array_new(false, false, sizeof(struct span));
    while (merge.record) {
        struct settler settler = {.job = job,
                                  .rank = rank,
                                  .location = merge.record->group,
                                  .window = run_rank(job->run, rank)->window,
                                  .interruptions = interruptions,
                                  .latest_sent = NO_TIME};
        lookup_init(&settler.sums, g_free);
        while (merge_is_in(&merge, settler.location))
            settle_call(&settler, &merge);
        uint32_t thread = trace_location(job->run->trace, settler.location)->thread;
        uint64_t key;
        const int64_t *ns;
        LOOKUP_EACH (&settler.sums, key, ns)
            values_add(job->values,
                       (struct value){key >> 32, rank, thread, (uint32_t)key, to_seconds(*ns)});
        lookup_deinit(&settler.sums);
    }
    merge_deinit(&merge);
}

struct pass_result measure_waits(const struct pass_input *input)
{
    uint32_t rank_count = input->run->trace->rank_count;
    struct waits_job job = {input->run, input->graph, values_create(),
                            input->has_readers ? shuffle_create(rank_count) : NULL};
    workers_run_ranks("Measuring waits", rank_count, settle_rank, &job);
    if (job.settled)
        shuffle_finish(job.settled);
    return (struct pass_result){job.values, job.settled, (GDestroyNotify)shuffle_destroy};
}

void waits_include(const struct pass_input *input, uint32_t rank, struct merge *merge)
{
    merge_include(merge, results_entry(input->earlier, measure_waits)->result.data, rank,
                  results_reading(input->earlier, measure_waits));
}
