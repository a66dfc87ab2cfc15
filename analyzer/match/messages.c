#include "analyzer/match/messages.h"

#include "analyzer/match/links.h"
#include "analyzer/match/progress.h"

/* One side's next message on the channel at hand. */
struct queue {
    struct merge merge;
    uint64_t taken; /* of a record that stands for several */
};

struct matcher {
    const struct matching_job *job;
    struct queue sends;
    struct queue receives;
    uint64_t tallies[TALLY_COUNT];
};

static const struct message_end *front(const struct queue *queue)
{
    return (const struct message_end *)queue->merge.record;
}

static uint64_t remaining(const struct queue *queue)
{
    return (front(queue)->head.kind & END_UNSEEN ? front(queue)->count : 1) - queue->taken;
}

static void take(struct queue *queue, uint64_t count)
{
    queue->taken += count;
    if (remaining(queue) == 0) {
        queue->taken = 0;
        merge_advance(&queue->merge);
    }
}

/*
 * `whole_part` is the part of the graph for which edges of this kind say what message they are of.
 */
static struct edge *add_edge(struct graph *graph, const struct message_end *send,
                             const struct call *call, enum edge_kind kind,
                             enum graph_part whole_part)
{
    bool is_whole = graph->parts & whole_part;
    struct message_edge *whole =
        graph_add_edge(graph, call, kind, is_whole ? sizeof *whole : sizeof(struct edge));
    if (is_whole) {
        whole->channel = send->head.group;
        whole->stamp = send->head.order;
    }
    struct edge *edge = (struct edge *)whole;
    *edge = (struct edge){
        .head = edge->head, .node = call->node, .leave = call->leave, .until = NO_TIME};
    return edge;
}

static void set_wait(const struct graph *graph, struct edge *edge, const struct call *call,
                     enum metric metric)
{
    edge->is_wait = true;
    edge->metric = metric;
    edge->wait_ns = MIN(graph_enter(graph, &edge->source) - graph_enter(graph, call),
                        call->leave - call->enter);
    edge->until = call->enter + edge->wait_ns;
}

/* Returns the end of the wait, or else the enter of the receiving call. */
static int64_t add_message_edge(struct graph *graph, const struct message_end *send,
                                const struct message_end *receive, int64_t sent)
{
    const struct call *receiving = completing_call(receive);
    bool is_probe = receive->head.kind & END_PROBE;
    bool is_late = receive->head.kind & END_WAITS &&
                   graph_enter(graph, &send->start) > graph_enter(graph, receiving);
    if (is_late || graph->parts & GRAPH_MESSAGES) {
        struct edge *edge = add_edge(graph, send, receiving, EDGE_MESSAGE, GRAPH_MESSAGES);
        edge->ready = sent;
        edge->source = send->start;
        edge->is_probe = is_probe;
        if (is_late)
            set_wait(graph, edge, receiving, METRIC_LATE_SENDER);
        return is_late ? edge->until : receiving->enter;
    }
    if (!is_probe) {
        struct receipt *receipt = graph_add_edge(graph, receiving, EDGE_RECEIPT, sizeof *receipt);
        receipt->ready = sent;
    }
    return receiving->enter;
}

/* A sender that is still in the call that starts the send may well be moving the message. */
static bool was_mostly_away(const struct graph *graph, const struct message_end *send,
                            const struct call *receiving, int64_t since)
{
    int64_t started = graph_leave(graph, &send->start);
    return graph_enter(graph, completing_call(send)) - started >
           started - clocks_aligned(graph->clocks, receiving->location, since);
}

/* `since` is where the wait for this message's sender ends. */
static void check_progress(const struct matching_job *job, const struct message_end *send,
                           const struct message_end *receive, int64_t since)
{
    const struct call *receiving = completing_call(receive);
    const struct call *sending = completing_call(send);
    bool is_among_others = receive->head.kind & END_AMONG_OTHERS;
    if (is_among_others && since > receiving->enter)
        progress_note_wait(job, receiving, STALL_WAIT, since);
    if (sending == &send->start || (receive->head.kind & (END_WAITS | END_PROBE)) != END_WAITS ||
        !progress_is_late(job->graph, receiving, since, sending) ||
        !was_mostly_away(job->graph, send, receiving, since))
        return;
    if (is_among_others)
        progress_note_partner(job, receiving, STALL_SENDER, sending);
    else
        progress_add_wait(job, receiving, since, sending, true);
}

static void add_posting_edge(const struct matching_job *job, const struct message_end *send,
                             const struct message_end *receive)
{
    struct graph *graph = job->graph;
    const struct call *sending = completing_call(send);
    int64_t posted = graph_enter(graph, &receive->start);
    bool is_late = send->head.kind & END_WAITS && posted > graph_enter(graph, sending) &&
                   posted < graph_leave(graph, sending);
    if (!is_late && !(graph->parts & GRAPH_POSTINGS))
        return;
    struct edge *edge = add_edge(graph, send, sending, EDGE_POSTING, GRAPH_POSTINGS);
    edge->ready = posted;
    edge->source = receive->start;
    if (is_late)
        set_wait(graph, edge, sending, METRIC_LATE_RECEIVER);
    if (is_late && send->head.kind & END_AMONG_OTHERS)
        progress_note_wait(job, sending, STALL_LATE_RECEIVER, edge->until);
}

static void survey_message(const struct matching_job *job, const struct message_end *send,
                           const struct message_end *receive, int64_t sent)
{
    struct passage passage = {sent, completing_call(send), completing_call(receive)};
    passage.is_plain_send = passage.sending == &send->start && send->head.kind & END_WAITS;
    passage.is_plain_receive = passage.receiving == &receive->start;
    alignment_note_message(job->survey, &passage);
}

static void pair(struct matcher *matcher, const struct message_end *send,
                 const struct message_end *receive)
{
    const struct matching_job *job = matcher->job;
    const struct call *receiving = completing_call(receive);
    bool is_probe = receive->head.kind & END_PROBE;
    int64_t sent =
        clocks_aligned(job->graph->clocks, send->start.location, send->head.order / STAMPS_PER_NS);
    matcher->tallies[TALLY_MATCHED] += !is_probe;
    matcher->tallies[TALLY_VIOLATIONS_LEFT] +=
        !is_probe && graph_leave(job->graph, receiving) < sent;
    if (job->survey) {
        survey_message(job, send, receive, sent);
        return;
    }
    if (graph_has_links(job->graph))
        link_message(job, send, receive);
    check_progress(job, send, receive, add_message_edge(job->graph, send, receive, sent));
    if (!is_probe && !(send->head.kind & END_OPEN) && receive->start.enter != NO_TIME)
        add_posting_edge(job, send, receive);
}

static void match_front(struct matcher *matcher)
{
    const struct message_end *send = front(&matcher->sends);
    const struct message_end *receive = front(&matcher->receives);
    unsigned either = send->head.kind | receive->head.kind;
    uint64_t count = MIN(remaining(&matcher->sends), remaining(&matcher->receives));
    if (!(either & (END_UNSEEN | END_HIDDEN)))
        pair(matcher, send, receive);
    else if (!(either & END_PROBE) && !(send->head.kind & receive->head.kind & END_UNSEEN))
        matcher->tallies[either & END_HIDDEN ? TALLY_HIDDEN : TALLY_AT_EDGE]++;
    if (!(either & END_PROBE))
        take(&matcher->sends, count);
    take(&matcher->receives, count);
}

static void drop_front(struct matcher *matcher, struct queue *queue)
{
    const struct run *run = matcher->job->run;
    unsigned kind = front(queue)->head.kind;
    enum tally reason = kind & END_ALONE                        ? TALLY_UNRECORDED_PARTNER
                        : run->trace->hides_messages            ? TALLY_HIDDEN
                        : run->is_windowed || run->is_trace_cut ? TALLY_AT_EDGE
                                                                : TALLY_UNMATCHED;
    matcher->tallies[reason] += !(kind & (END_UNSEEN | END_PROBE));
    take(queue, remaining(queue));
}

void match_messages(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct matcher matcher = {.job = job};
    enum reading reading = job_reading(job);
    merge_init(&matcher.sends.merge, job->draft->sends, rank, reading);
    merge_init(&matcher.receives.merge, job->draft->receives, rank, reading);
    while (true) {
        const struct record_head *send = matcher.sends.merge.record;
        const struct record_head *receive = matcher.receives.merge.record;
        if (send && receive && send->group == receive->group)
            match_front(&matcher);
        else if (send && (!receive || send->group < receive->group))
            drop_front(&matcher, &matcher.sends);
        else if (receive)
            drop_front(&matcher, &matcher.receives);
        else
            break;
    }
    merge_deinit(&matcher.sends.merge);
    merge_deinit(&matcher.receives.merge);
    if (job->survey)
        job_count(job, TALLY_VIOLATIONS, matcher.tallies[TALLY_VIOLATIONS_LEFT]);
    for (int tally = 0; tally < TALLY_COUNT && !job->survey; tally++)
        job_count(job, tally, matcher.tallies[tally]);
}
