#include "analyzer/match/matching.h"
#include "analyzer/model/timeline.h"

/* One side's next message on the channel at hand. */
struct queue {
    struct inbox inbox;
    uint64_t taken; /* of a letter that stands for several */
};

struct matcher {
    const struct matching_job *job;
    struct queue sends;
    struct queue receives;
    uint64_t tallies[TALLY_COUNT];
};

static const struct half_letter *front(const struct queue *queue)
{
    return (const struct half_letter *)queue->inbox.letter;
}

static uint64_t remaining(const struct queue *queue)
{
    return (front(queue)->letter.kind & HALF_UNSEEN ? front(queue)->count : 1) - queue->taken;
}

static void take(struct queue *queue, uint64_t count)
{
    queue->taken += count;
    if (remaining(queue) == 0) {
        queue->taken = 0;
        inbox_advance(&queue->inbox);
    }
}

static void post_late(const struct matching_job *job, enum metric metric, const struct call *call,
                      const struct call *cause, int64_t sent)
{
    int64_t ns =
        MIN(aligned_enter(job, cause) - aligned_enter(job, call), call->leave - call->enter);
    struct wait_letter *wait = post_wait(job, call, metric, sizeof *wait);
    *wait = (struct wait_letter){wait->letter, {sent},           ns,    call->node, false,
                                 call->leave,  call->enter + ns, *cause};
}

static void add_arrow(const struct matching_job *job, const struct half_letter *send,
                      const struct call *receive)
{
    struct timeline *timeline = job->timeline;
    struct arrow arrow = {aligned_enter(job, &send->start), aligned_leave(job, receive),
                          timeline->row_of[send->start.location],
                          timeline->row_of[receive->location]};
    if (arrow.sender != NO_ID && arrow.receiver != NO_ID && arrow.sent >= timeline->arrows_from &&
        arrow.received <= timeline->arrows_until &&
        mix_key(send->letter.group, send->letter.order) % timeline->arrow_odds == 0)
        analysis_append(job->analysis, timeline->arrows, &arrow);
}

static void pair(struct matcher *matcher, const struct half_letter *send,
                 const struct half_letter *receive)
{
    const struct matching_job *job = matcher->job;
    const struct call *receiving = half_end(receive);
    const struct call *sending = half_end(send);
    bool is_probe = receive->letter.kind & HALF_PROBE;
    int64_t sent =
        clocks_aligned(job->clocks, send->start.location, send->letter.order / STAMPS_PER_NS);
    matcher->tallies[TALLY_MATCHED] += !is_probe;
    matcher->tallies[TALLY_VIOLATIONS_LEFT] += !is_probe && aligned_leave(job, receiving) < sent;
    if (job->is_survey) {
        clocks_note_order(job->clocks, send->start.location, sent, receiving->location,
                          receiving->leave);
        return;
    }
    if (job->timeline && !is_probe)
        add_arrow(job, send, receiving);
    if (receive->letter.kind & HALF_WAITS &&
        aligned_enter(job, &send->start) > aligned_enter(job, receiving))
        post_late(job, METRIC_LATE_SENDER, receiving, &send->start, sent);
    else if (!is_probe)
        post_wait(job, receiving, WAIT_KIND_RECEIPT, offsetof(struct wait_letter, ns))->sent = sent;
    if (is_probe || !(send->letter.kind & HALF_WAITS) || receive->start.enter == NO_TIME)
        return;
    int64_t posted = aligned_enter(job, &receive->start);
    if (posted > aligned_enter(job, sending) && posted < aligned_leave(job, sending))
        post_late(job, METRIC_LATE_RECEIVER, sending, &receive->start, posted);
}

static void match_front(struct matcher *matcher)
{
    const struct half_letter *send = front(&matcher->sends);
    const struct half_letter *receive = front(&matcher->receives);
    unsigned either = send->letter.kind | receive->letter.kind;
    uint64_t count = MIN(remaining(&matcher->sends), remaining(&matcher->receives));
    if (!(either & (HALF_UNSEEN | HALF_HIDDEN)))
        pair(matcher, send, receive);
    else if (!(either & HALF_PROBE) && !(send->letter.kind & receive->letter.kind & HALF_UNSEEN))
        matcher->tallies[either & HALF_HIDDEN ? TALLY_HIDDEN : TALLY_AT_EDGE]++;
    if (!(either & HALF_PROBE))
        take(&matcher->sends, count);
    take(&matcher->receives, count);
}

static void drop_front(struct matcher *matcher, struct queue *queue)
{
    const struct run_facts *run = &matcher->job->analysis->run;
    unsigned kind = front(queue)->letter.kind;
    enum tally reason = kind & HALF_ALONE                             ? TALLY_UNRECORDED_PARTNER
                        : matcher->job->trace->hides_messages         ? TALLY_HIDDEN
                        : run->is_windowed || run->traced_seconds > 0 ? TALLY_AT_EDGE
                                                                      : TALLY_UNMATCHED;
    matcher->tallies[reason] += !(kind & (HALF_UNSEEN | HALF_PROBE));
    take(queue, remaining(queue));
}

void match_messages(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct matcher matcher = {.job = job};
    enum reading reading = job->is_survey ? READ_AND_KEEP : READ_LAST_TIME;
    inbox_init(&matcher.sends.inbox, job->office->sends, rank, reading);
    inbox_init(&matcher.receives.inbox, job->office->receives, rank, reading);
    while (true) {
        const struct letter *send = matcher.sends.inbox.letter;
        const struct letter *receive = matcher.receives.inbox.letter;
        if (send && receive && send->group == receive->group)
            match_front(&matcher);
        else if (send && (!receive || send->group < receive->group))
            drop_front(&matcher, &matcher.sends);
        else if (receive)
            drop_front(&matcher, &matcher.receives);
        else
            break;
    }
    inbox_deinit(&matcher.sends.inbox);
    inbox_deinit(&matcher.receives.inbox);
    if (job->is_survey)
        analysis_count(job->analysis, TALLY_VIOLATIONS, matcher.tallies[TALLY_VIOLATIONS_LEFT]);
    for (int tally = 0; tally < TALLY_COUNT && !job->is_survey; tally++)
        analysis_count(job->analysis, tally, matcher.tallies[tally]);
}
