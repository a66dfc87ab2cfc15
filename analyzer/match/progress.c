#include "analyzer/match/progress.h"

#include "analyzer/match/links.h"

/* The group is the call's location, the order its enter. */
struct stall {
    struct record_head head;
    int64_t end;   /* of the wait, or of a partner's waiting call */
    uint32_t node; /* these two for a partner */
    struct call partner;
};

void progress_add_wait(const struct matching_job *job, const struct call *call, int64_t since,
                       const struct call *partner, bool needs_link)
{
    int64_t ready = graph_enter(job->graph, partner);
    int64_t until = call->leave - (graph_leave(job->graph, call) - ready);
    struct edge *edge = graph_add_edge(job->graph, call, EDGE_PROGRESS, sizeof *edge);
    *edge = (struct edge){
        .head = edge->head,
        .ready = ready,
        .wait_ns = until - since,
        .node = call->node,
        .metric = METRIC_WAIT_PROGRESS,
        .is_wait = true,
        .leave = call->leave,
        .until = until,
        .source = *partner,
    };
    if (needs_link && graph_has_links(job->graph))
        link_calls(job, partner, call, LINK_PROGRESS);
}

static struct stall *add_stall(const struct matching_job *job, const struct call *call,
                               enum stall_kind kind, size_t size)
{
    uint32_t rank = trace_location(job->run->trace, call->location)->rank;
    return shuffle_add(job->stalls, size,
                       (struct record_head){rank, 0, kind, call->location, call->enter});
}

void progress_note_wait(const struct matching_job *job, const struct call *call,
                        enum stall_kind kind, int64_t end)
{
    add_stall(job, call, kind, offsetof(struct stall, node))->end = end;
}

void progress_note_partner(const struct matching_job *job, const struct call *call,
                           enum stall_kind kind, const struct call *partner)
{
    struct stall *stall = add_stall(job, call, kind, sizeof *stall);
    *stall = (struct stall){stall->head, call->leave, call->node, *partner};
}

static bool is_later(const struct graph *graph, const struct stall *stall,
                     const struct stall *other)
{
    int64_t time = graph_enter(graph, &stall->partner);
    int64_t other_time = graph_enter(graph, &other->partner);
    if (time != other_time)
        return time > other_time;
    return pair_key(stall->partner.location, stall->head.kind) <
           pair_key(other->partner.location, other->head.kind);
}

static void settle_call(const struct matching_job *job, struct merge *merge)
{
    uint32_t location = merge->record->group;
    int64_t enter = merge->record->order;
    int64_t ends[STALL_SENDER] = {enter, enter};
    struct stall last = {.end = NO_TIME};
    for (; merge_is_in(merge, location) && merge->record->order == enter; merge_advance(merge)) {
        const struct stall *stall = (const void *)merge->record;
        if (stall->head.kind < STALL_SENDER)
            ends[stall->head.kind] = MAX(ends[stall->head.kind], stall->end);
        else if (last.end == NO_TIME || is_later(job->graph, stall, &last))
            last = *stall;
    }
    int64_t since = ends[ends[STALL_WAIT] > enter ? STALL_WAIT : STALL_LATE_RECEIVER];
    struct call call = {enter, last.end, last.node, location};
    /* A collective's completing calls are linked whether or not they waited. */
    if (last.end != NO_TIME && progress_is_late(job->graph, &call, since, &last.partner))
        progress_add_wait(job, &call, since, &last.partner, last.head.kind == STALL_SENDER);
}

void match_progress(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct merge merge;
    merge_init(&merge, job->stalls, rank, READ_LAST_TIME);
    while (merge.record)
        settle_call(job, &merge);
    merge_deinit(&merge);
}
