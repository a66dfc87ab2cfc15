/*
 * Walks each location's time line with running sums per call path. A synchronisation leaves a mark
 * that remembers the sums; an interval is the difference to a mark. The sums stand in the order of
 * their last change, so that both cost only as much as has changed.
 */
#include "analyzer/passes/intervals.h"

#include "analyzer/passes/waits.h"
#include "runtime/support/lookup.h"

enum { MOST_NESTED_CALLS = 8 }; /* a deeper one is taken to follow its caller */

struct sum {
    int64_t ns;
    uint64_t epoch; /* of its last change */
    uint32_t node;
    uint32_t index;
    struct sum *newer;
    struct sum *older;
};

struct mark {
    uint64_t epoch;
    int64_t leave; /* aligned; NO_TIME for the start */
    uint32_t node;
    uint32_t serial;
    int64_t waited_ns;
    const struct comm *comm; /* of a group's mark; NULL if it holds for everyone */
    size_t count;
    int64_t *sums; /* by index; those past `count` were zero */
};

struct intervals_job {
    const struct pass_input *input;
    struct shuffle *intervals;
};

struct walker {
    const struct pass_input *input;
    struct shuffle *intervals;
    uint32_t location;
    struct stretch_reader stretches;
    int64_t now;
    struct sum **by_node;
    struct sum *newest;
    uint32_t sum_count;
    uint64_t epoch;
    uint32_t serial;
    int64_t waited_ns;
    struct lookup peer_marks;
    struct lookup group_marks; /* by their members, which many communicators share */
    GPtrArray *recent_groups;  /* the latest last */
};

static void mark_destroy(void *mark)
{
    g_free(((struct mark *)mark)->sums);
    g_free(mark);
}

static struct sum *bring_forward(struct walker *walker, uint32_t node)
{
    struct sum *sum = walker->by_node[node];
    if (!sum) {
        sum = walker->by_node[node] = g_new0(struct sum, 1);
        sum->node = node;
        sum->index = walker->sum_count++;
    }
    sum->epoch = walker->epoch;
    if (sum == walker->newest)
        return sum;
    if (sum->newer)
        sum->newer->older = sum->older;
    if (sum->older)
        sum->older->newer = sum->newer;
    sum->newer = NULL;
    sum->older = walker->newest;
    if (walker->newest)
        walker->newest->newer = sum;
    return walker->newest = sum;
}

static inline void add_time(struct walker *walker, uint32_t node, int64_t ns)
{
    struct sum *sum = walker->by_node[node];
    if (!sum || sum->epoch != walker->epoch)
        sum = bring_forward(walker, node);
    sum->ns += ns;
}

static void walk_to(struct walker *walker, int64_t time)
{
    while (walker->now < time &&
           (walker->now < walker->stretches.end || stretches_next(&walker->stretches))) {
        int64_t until = MIN(time, walker->stretches.end);
        add_time(walker, walker->stretches.node, until - walker->now);
        walker->now = until;
    }
}

static void set_mark(struct walker *walker, struct mark *mark, const struct synchronisation *sync)
{
    if (mark->count < walker->sum_count) {
        mark->sums = g_renew(int64_t, mark->sums, walker->sum_count);
        mark->count = walker->sum_count;
    }
    for (const struct sum *sum = walker->newest; sum && sum->epoch > mark->epoch; sum = sum->older)
        mark->sums[sum->index] = sum->ns;
    mark->epoch = walker->epoch++;
    mark->leave = clocks_aligned(walker->input->graph->clocks, walker->location, sync->leave);
    mark->node = sync->node;
    mark->serial = walker->serial;
    mark->waited_ns = walker->waited_ns;
}

static void mark_group(struct walker *walker, const struct synchronisation *sync)
{
    const struct comm *comm =
        sync->peer == EVERYONE ? NULL : trace_comm(walker->input->run->trace, sync->peer);
    uint64_t key = comm ? mix_key((uintptr_t)comm->local, (uintptr_t)comm->remote) : 0;
    struct mark *mark = lookup_make(&walker->group_marks, key, sizeof *mark);
    GPtrArray *recent = walker->recent_groups;
    if (!recent->len || recent->pdata[recent->len - 1] != mark) {
        g_ptr_array_remove(recent, mark);
        g_ptr_array_add(recent, mark);
    }
    mark->comm = comm;
    set_mark(walker, mark, sync);
}

static bool covers(const struct mark *mark, const struct trace *trace, uint32_t location)
{
    if (!mark->comm)
        return true;
    uint32_t member = mark->comm->local->is_team ? location : trace_location(trace, location)->rank;
    return group_index(mark->comm->local, member) != NO_ID ||
           (mark->comm->remote && group_index(mark->comm->remote, member) != NO_ID);
}

static const struct mark *last_mark_with(struct walker *walker, uint32_t peer)
{
    static const struct mark start = {.leave = NO_TIME};
    const struct mark *mark = lookup_get(&walker->peer_marks, peer);
    mark = mark ? mark : &start;
    for (unsigned index = walker->recent_groups->len; index-- > 0;) {
        const struct mark *group = walker->recent_groups->pdata[index];
        if (group->epoch < mark->epoch)
            break;
        if (covers(group, walker->input->run->trace, peer))
            return group;
    }
    return mark;
}

static void add_interval(struct walker *walker, const struct settled_wait *wait)
{
    const struct synchronisation *sync = &wait->sync;
    enum { MOST_SHARES = 1 << 20 };
    const struct mark *mark = last_mark_with(walker, sync->peer);
    bool is_waiter = sync->head.kind == SYNC_WAITER;
    /* The two have synchronised within this very call, and the waiter has done nothing since. */
    bool is_empty = is_waiter && wait->continues;
    size_t count = 0;
    for (const struct sum *sum = walker->newest;
         wait->has_cost && !is_empty && sum && sum->epoch > mark->epoch && count < MOST_SHARES;
         sum = sum->older)
        count++;
    struct interval *interval = shuffle_add(
        walker->intervals, offsetof(struct interval, shares) + count * sizeof(struct share),
        (struct record_head){0, 0, is_waiter ? SIDE_WAITER : SIDE_CAUSER, 0, -wait->wait_end});
    interval->waiter = is_waiter ? walker->location : sync->peer;
    interval->serial = wait->serial;
    interval->time = is_waiter ? wait->until : sync->head.order;
    interval->waited_ns = is_waiter ? wait->ns : walker->waited_ns - mark->waited_ns;
    interval->last_leave = is_empty ? NO_TIME : mark->leave;
    interval->last_node = mark->node;
    interval->node = is_waiter ? sync->node : walker->location;
    interval->first_serial = mark->serial;
    interval->end_serial = walker->serial;
    interval->count = count;
    interval->metric = wait->metric;
    interval->has_cost = wait->has_cost;
    const struct sum *sum = walker->newest;
    for (size_t index = 0; index < count; index++, sum = sum->older)
        interval->shares[index] = (struct share){
            sum->node, (float)(sum->ns - (sum->index < mark->count ? mark->sums[sum->index] : 0))};
}

/* All the records are about one call. Returns the time of its leave. */
static int64_t enter_call(struct walker *walker, const struct batch *batch)
{
    const struct synchronisation *const *syncs = (const void *)batch->records;
    walk_to(walker, syncs[0]->head.order);
    int64_t leave = 0;
    for (size_t index = 0; index < batch->count; index++) {
        const struct synchronisation *sync = syncs[index];
        const struct settled_wait *wait = (const void *)sync; /* unless it is a SYNC_GROUP */
        leave = MAX(leave, sync->leave);
        if (sync->head.kind == SYNC_CAUSER ||
            (sync->head.kind == SYNC_WAITER && wait->until != NO_TIME))
            add_interval(walker, wait);
    }
    return leave;
}

/* The work for which a host waited counts as its own, so that two ranks' kernels are compared. */
static void take_gpu_shares(struct walker *walker, const struct batch *batch)
{
    const struct synchronisation *const *syncs = (const void *)batch->records;
    const struct settled_wait *wait = NULL;
    for (size_t index = 0; index < batch->count; index++)
        if (syncs[index]->head.kind == SYNC_WAITER)
            wait = (const void *)syncs[index];
    for (size_t index = 0; wait && index < batch->count; index++) {
        const struct gpu_share *share = (const void *)syncs[index];
        if (syncs[index]->head.kind != SYNC_GPU_SHARE)
            continue;
        add_time(walker, wait->sync.node, -share->ns);
        add_time(walker, share->sync.node, share->ns);
    }
}

static void leave_call(struct walker *walker, const struct batch *batch, int64_t leave)
{
    const struct synchronisation *const *syncs = (const void *)batch->records;
    walk_to(walker, leave);
    if (G_UNLIKELY(run_has_gpus(walker->input->run)))
        take_gpu_shares(walker, batch);
    for (size_t index = 0; index < batch->count; index++) {
        const struct synchronisation *sync = syncs[index];
        const struct settled_wait *wait = (const void *)sync; /* unless it is a SYNC_GROUP */
        if (sync->head.kind != SYNC_WAITER)
            continue;
        walker->serial = MAX(walker->serial, wait->serial + 1);
        if (wait->has_cost) {
            add_time(walker, sync->node, -wait->ns);
            walker->waited_ns += wait->ns;
        } else if (wait->metric == METRIC_EARLY_REDUCE && wait->until != NO_TIME) {
            /* The root waits for the last sender too, though the metric counts only the first. */
            add_time(walker, sync->node, sync->head.order - wait->until);
        }
    }
    for (size_t index = 0; index < batch->count; index++) {
        const struct synchronisation *sync = syncs[index];
        const struct settled_wait *wait = (const void *)sync; /* unless it is a SYNC_GROUP */
        if (sync->head.kind == SYNC_GROUP)
            mark_group(walker, sync);
        else if (sync->head.kind != SYNC_GPU_SHARE && wait->has_cost && !wait->synchronises_all)
            set_mark(walker, lookup_make(&walker->peer_marks, sync->peer, sizeof(struct mark)),
                     sync);
    }
}

/* The calls within a call come before its end. `batches` has one for each depth. */
static void walk_calls(struct walker *walker, struct merge *syncs, struct batch *batches)
{
    int64_t leaves[MOST_NESTED_CALLS];
    for (size_t depth = 0; depth || merge_is_in(syncs, walker->location);) {
        if (depth && (depth == MOST_NESTED_CALLS || !merge_is_in(syncs, walker->location) ||
                      syncs->record->order >= leaves[depth - 1])) {
            depth--;
            leave_call(walker, &batches[depth], leaves[depth]);
        } else {
            merge_take_batch(syncs, &batches[depth]);
            leaves[depth] = enter_call(walker, &batches[depth]);
            depth++;
        }
    }
}

static void sum_rank(uint32_t rank, void *data)
{
    const struct intervals_job *job = data;
    const struct pass_input *input = job->input;
    struct merge syncs;
    struct merge stretches;
    graph_read_synchronisations(input->graph, rank, &syncs);
    waits_include(input, rank, &syncs);
    merge_include(&syncs, input->graph->gpu_shares, rank, READ_LAST_TIME);
    graph_read_stretches(input->graph, rank, &stretches);
    g_autofree struct sum **by_node = g_new0(struct sum *, input->run->tree.nodes->len);
    struct batch batches[MOST_NESTED_CALLS] = {0};
    while (syncs.record) {
        uint32_t location = syncs.record->group;
        struct walker walker = {input,
                                job->intervals,
                                location,
                                {&stretches, location},
                                .by_node = by_node,
                                .epoch = 1,
                                .recent_groups = g_ptr_array_new()};
        lookup_init(&walker.peer_marks, mark_destroy);
        lookup_init(&walker.group_marks, mark_destroy);
        walk_calls(&walker, &syncs, batches);
        for (struct sum *older; walker.newest; walker.newest = older) {
            older = walker.newest->older;
            g_clear_pointer(&by_node[walker.newest->node], g_free);
        }
        lookup_deinit(&walker.peer_marks);
        lookup_deinit(&walker.group_marks);
        g_ptr_array_unref(walker.recent_groups);
    }
    for (int depth = 0; depth < MOST_NESTED_CALLS; depth++)
        batch_deinit(&batches[depth]);
    merge_deinit(&syncs);
    merge_deinit(&stretches);
}

struct shuffle *sum_intervals(const struct pass_input *input)
{
    uint32_t rank_count = input->run->trace->rank_count;
    struct intervals_job job = {input, shuffle_create(rank_count)};
    workers_run_ranks("Finding causes", rank_count, sum_rank, &job);
    shuffle_finish(job.intervals);
    return job.intervals;
}
