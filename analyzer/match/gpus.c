#include "analyzer/match/gpus.h"

#include "analyzer/graph/links.h"
#include "analyzer/match/gpu_launches.h"
#include "analyzer/match/links.h"
#include "analyzer/match/waiting.h"
#include "runtime/support/lookup.h"

/* A call that only starts a copy, and takes longer than this, has waited for it. */
enum { MOST_START_NS = 100000 };

/* A shorter delay needs no other work to explain it. */
enum { LEAST_HOLD_NS = 20000 };

struct gpu_matcher {
    struct gpu_queues queues;
    struct graph *graph;
    struct lookup ties;
};

/* The time for which its stream idled before it. */
static struct call gap_before(const struct gpu_matcher *matcher, const struct gpu_work *work)
{
    uint32_t location = work->record.stream;
    bool is_first = work == gpu_queue_at(&matcher->queues, location)->first;
    return (struct call){is_first ? 0 : work_end(work - 1), work_start(work),
                         matcher->queues.job->run->tree.gpus->id, location};
}

/* Its end, as a source for a call that cannot have ended before that. */
static struct call end_for(const struct gpu_work *work, const struct call *call)
{
    int64_t time = MIN(work_end(work), call->leave);
    return (struct call){time, time, work->record.call.node, work->record.stream};
}

/* By how much its work seems to begin before its launch, at most. */
static int64_t lag_of(const struct gpu_queues *queues)
{
    int64_t lag = 0;
    FOR_EACH_IN (const struct gpu_work, each, queues->works)
        lag = MAX(lag, each->launcher ? each->launcher->record.call.enter - work_start(each) : 0);
    return lag;
}

static void add_link(const struct gpu_matcher *matcher, struct call source, struct call call)
{
    int64_t lag = graph_lag(matcher->graph, call.location);
    call.enter += lag;
    call.leave += lag;
    source.enter = MIN(source.enter + graph_lag(matcher->graph, source.location), call.leave);
    if (graph_has_links(matcher->graph))
        link_calls(matcher->queues.job, &source, &call, LINK_GPU);
}

/* From just before its end, at which the stream's next work may already wait. */
static void link_work(const struct gpu_matcher *matcher, const struct gpu_work *work,
                      const struct call *call)
{
    struct call source = work->record.call;
    source.enter = source.leave - (source.leave > source.enter + 1);
    add_link(matcher, source, *call);
}

static struct gpu_tie *tie_of(struct gpu_matcher *matcher, const struct gpu_work *work,
                              const struct call *call)
{
    const struct gpu_item *record = &work->record;
    struct gpu_tie *tie =
        lookup_make(&matcher->ties,
                    mix_key(pair_key(record->call.node, call->node), record->stream), sizeof *tie);
    *tie = (struct gpu_tie){
        matcher->queues.rank, trace_location(matcher->graph->trace, record->stream)->thread,
        record->call.node,    call->node,
        tie->launches,        tie->waited_ns};
    return tie;
}

static struct time_span window_of(const struct gpu_matcher *matcher)
{
    return run_rank(matcher->queues.job->run, matcher->queues.rank)->window;
}

static bool is_named(const struct gpu_queues *queues, const struct gpu_queue *queue,
                     const struct gpu_call *call)
{
    return call->record.stream != NO_ID &&
           queue->family == gpu_queue_at(queues, call->record.stream)->family;
}

static const struct gpu_work *last_on_its_stream(const struct gpu_queues *queues,
                                                 const struct gpu_call *call)
{
    const struct gpu_work *last = NULL;
    FOR_EACH_IN (const struct gpu_queue, queue, queues->queues)
        if (is_named(queues, queue, call))
            last = later_work(last, gpu_queue_before(queue, call->record.call.enter));
    return last;
}

static void await(const struct gpu_matcher *matcher, struct gpu_work *work,
                  const struct gpu_work *other)
{
    struct call gap = gap_before(matcher, work);
    if (other->record.stream == gap.location || work_end(other) > gap.leave + LEAST_HOLD_NS)
        return;
    link_work(matcher, other, &gap);
    work->awaited = later_work(work->awaited, other);
}

static void follow_events(struct gpu_matcher *matcher)
{
    const struct gpu_queues *queues = &matcher->queues;
    g_autoptr(GHashTable) events = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH_IN (struct gpu_call, call, queues->calls) {
        void *event = GSIZE_TO_POINTER(call->record.event);
        if (call->record.event == NO_REFERENCE)
            continue;
        if (call->record.head.kind == GPU_RECORDS)
            g_hash_table_insert(events, event, (void *)last_on_its_stream(queues, call));
        call->knows_event =
            g_hash_table_lookup_extended(events, event, NULL, (void **)&call->needed);
        if (!call->needed || call->record.head.kind != GPU_HOLDS_STREAM ||
            call->record.stream == NO_ID)
            continue;
        const struct gpu_queue *queue = gpu_queue_at(queues, call->record.stream);
        struct gpu_work *next = gpu_queue_from(queue, call->record.call.enter);
        if (next < queue->end)
            await(matcher, next, call->needed);
    }
}

/* Whether the work's end explains most of a wait from `from` to `until`. */
static bool explains(const struct gpu_work *work, int64_t from, int64_t until)
{
    return MIN(work_end(work), until) - from > MAX(until - work_end(work), LEAST_HOLD_NS) &&
           work_end(work) <= until + GPU_SLACK_NS;
}

/*
 * No record tells of the default stream's order, of a graph's, or of a GPU that is full. Work that
 * could have started, and does so only once earlier work has ended, has waited for that.
 */
static void infer_order(const struct gpu_matcher *matcher, struct gpu_work *work, int64_t ready)
{
    if (work_start(work) - ready <= LEAST_HOLD_NS)
        return;
    const struct gpu_work *last = NULL;
    FOR_EACH_IN (const struct gpu_queue, queue, matcher->queues.queues) {
        const struct gpu_work *other = gpu_queue_before(queue, work->launched + 1);
        while (other && other > queue->first && work_start(other) >= work_start(work))
            other--;
        if (other && work_end(other) <= work_start(work) &&
            explains(other, ready, work_start(work)))
            last = later_work(last, other);
    }
    if (last)
        await(matcher, work, last);
}

/* Work whose launch is not known is taken to follow the main thread. */
static void start_work(struct gpu_matcher *matcher, struct gpu_work *work, bool is_first)
{
    struct call gap = gap_before(matcher, work);
    struct call launch = {gap.leave, gap.leave, ROOT_NODE,
                          matcher->graph->trace->first_locations[matcher->queues.rank]};
    if (work->launcher) {
        launch = work->launcher->record.call;
        tie_of(matcher, work, &launch)->launches += span_has(window_of(matcher), gap.leave);
        if (work->record.head.kind == GPU_STARTS_COPY)
            work->launcher->needed = later_work(work->launcher->needed, work);
    }
    add_link(matcher, launch, gap);
    launch.enter = MIN(launch.enter, gap.leave);
    const struct gpu_work *before = is_first ? NULL : work - 1;
    const struct gpu_work *last = later_work(before, work->awaited);
    infer_order(matcher, work, MAX(launch.enter, last ? work_end(last) : 0));
    last = later_work(before, work->awaited);
    work->cause = last && work_end(last) >= launch.enter ? last : NULL;
    struct call source = work->cause ? end_for(work->cause, &gap) : launch;
    waiting_add(matcher->graph, &gap, &source, EDGE_GPU, METRIC_COUNT);
}

/* Goes back along the work that held the call up. */
static void share_out(struct gpu_matcher *matcher, const struct gpu_work *work,
                      const struct call *call)
{
    struct time_span wait = {call->enter, call->leave};
    for (unsigned left = matcher->queues.works->len; left-- && work && work_end(work) > wait.from;
         work = work->cause) {
        int64_t ns = span_overlap(wait, work_start(work), work_end(work));
        tie_of(matcher, work, call)->waited_ns +=
            span_overlap(span_common(wait, window_of(matcher)), work_start(work), work_end(work));
        wait.until = MIN(wait.until, work_start(work));
        if (!ns || !(matcher->graph->parts & GRAPH_SYNCHRONISATIONS))
            continue;
        struct gpu_share *share =
            shuffle_add(matcher->graph->gpu_shares, sizeof *share,
                        (struct record_head){matcher->queues.rank, 0, SYNC_GPU_SHARE,
                                             call->location, call->enter});
        *share = (struct gpu_share){
            {share->sync.head, call->leave, work->record.call.node, work->record.stream}, ns};
    }
}

/* Returns the later of the two, if the call needed the work. */
static const struct gpu_work *need(const struct gpu_matcher *matcher, const struct call *call,
                                   const struct gpu_work *last, const struct gpu_work *work)
{
    if (!work || work_end(work) > call->leave + GPU_SLACK_NS)
        return last;
    link_work(matcher, work, call);
    return later_work(last, work);
}

/*
 * A call needs the event or the stream that it names, and any other stream that explains the rest
 * of its time. If it names none, it needs all the streams that were done when it returned.
 */
static const struct gpu_work *link_needs(const struct gpu_matcher *matcher,
                                         const struct gpu_call *sync)
{
    const struct gpu_queues *queues = &matcher->queues;
    const struct call *call = &sync->record.call;
    const struct gpu_work *last = need(matcher, call, NULL, sync->needed);
    FOR_EACH_IN (const struct gpu_queue, queue, queues->queues)
        if (!sync->knows_event && (sync->record.stream == NO_ID || is_named(queues, queue, sync)))
            last = need(matcher, call, last, gpu_queue_before(queue, call->enter));
    FOR_EACH_IN (const struct gpu_queue, queue, queues->queues) {
        const struct gpu_work *work = gpu_queue_before(queue, call->enter);
        if (work && explains(work, MAX(call->enter, last ? work_end(last) : 0), call->leave))
            last = need(matcher, call, last, work);
    }
    return last;
}

/* NULL if the call did not wait for it. A copy from pageable memory may outlast its call. */
static const struct gpu_work *link_copy(const struct gpu_matcher *matcher,
                                        const struct gpu_call *copier)
{
    const struct call *call = &copier->record.call;
    const struct gpu_work *copy = copier->needed;
    bool waits = copier->record.head.kind == GPU_COPIES
                     ? work_start(copy) < call->leave
                     : work_end(copy) <= call->leave + GPU_SLACK_NS &&
                           call->leave - call->enter > MOST_START_NS;
    if (waits)
        link_work(matcher, copy, call);
    return waits ? copy : NULL;
}

static void end_call(struct gpu_matcher *matcher, const struct gpu_call *host)
{
    enum gpu_role role = host->record.head.kind;
    const struct call *call = &host->record.call;
    const struct gpu_work *last = NULL;
    if ((role == GPU_COPIES || role == GPU_STARTS_COPY) && host->needed)
        last = link_copy(matcher, host);
    if (role == GPU_SYNCHRONISES || (role == GPU_COPIES && !host->needed))
        last = link_needs(matcher, host);
    if (!last)
        return;
    struct call source = end_for(last, call);
    if (waiting_add(matcher->graph, call, &source, EDGE_GPU, METRIC_WAIT_GPU))
        share_out(matcher, last, call);
}

void match_gpus(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct gpu_matcher matcher = {.graph = job->graph};
    gpu_queues_init(&matcher.queues, job, rank);
    lookup_init(&matcher.ties, g_free);
    if (matcher.queues.works->len) {
        gpu_launches_match(&matcher.queues);
        job->graph->gpu_lags[rank] = lag_of(&matcher.queues);
        follow_events(&matcher);
        FOR_EACH_IN (const struct gpu_queue, queue, matcher.queues.queues)
            for (struct gpu_work *work = queue->first; work < queue->end; work++)
                start_work(&matcher, work, work == queue->first);
        FOR_EACH_IN (const struct gpu_call, call, matcher.queues.calls)
            end_call(&matcher, call);
    }
    uint64_t key;
    const struct gpu_tie *tie;
    LOOKUP_EACH (&matcher.ties, key, tie)
        workers_append(job->graph->gpu_ties, tie);
    lookup_deinit(&matcher.ties);
    gpu_queues_deinit(&matcher.queues);
}
