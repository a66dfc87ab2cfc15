#include "analyzer/measure/measuring.h"
#include "analyzer/read/events.h"

enum { WRONG_ORDER_MEMORY = 100 };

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
    const struct measuring_job *job;
    uint32_t rank;
    uint32_t location;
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
static int64_t flush_overlap(const struct measuring_job *job, uint32_t location, int64_t start,
                             int64_t end)
{
    const struct flush *flushes = (const struct flush *)job->flushes->data;
    size_t low = 0;
    for (size_t high = job->flushes->len; low < high;) {
        size_t middle = (low + high) / 2;
        const struct flush *flush = &flushes[middle];
        if (flush->location < location ||
            (flush->location == location &&
             clocks_aligned(job->clocks, location, flush->end) <= start))
            low = middle + 1;
        else
            high = middle;
    }
    int64_t overlap = 0;
    for (; low < job->flushes->len && flushes[low].location == location; low++) {
        int64_t from = clocks_aligned(job->clocks, location, flushes[low].start);
        if (from >= end)
            break;
        overlap +=
            MIN(clocks_aligned(job->clocks, location, flushes[low].end), end) - MAX(from, start);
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

static void post_syncs(struct settler *settler, const struct wait_letter *wait, int64_t ns)
{
    const struct measuring_job *job = settler->job;
    const struct call *cause = &wait->cause;
    unsigned kind = wait->letter.kind;
    struct sync_letter model = {
        .leave = wait->leave,
        .node = wait->node,
        .peer = cause->location,
        .wait_end = clocks_aligned(job->clocks, settler->location,
                                   wait->until == NO_TIME ? wait->letter.order + ns : wait->until),
        .serial = settler->serial++,
        .metric = kind,
        .has_cost = ns > 0 && kind != METRIC_EARLY_REDUCE && kind != METRIC_EARLY_SCAN &&
                    kind != METRIC_WAIT_FINALIZE,
        .is_collective = wait->is_collective,
        .ns = ns,
        .until = wait->until,
    };
    struct sync_letter *sync = mail_post(
        job->office->syncs, sizeof *sync,
        (struct letter){settler->rank, 0, SYNC_WAITER, settler->location, wait->letter.order});
    model.letter = sync->letter;
    *sync = model;
    if (wait->until == NO_TIME)
        return;
    sync = mail_post(job->office->syncs, offsetof(struct sync_letter, ns),
                     (struct letter){trace_location(job->trace, cause->location)->rank, 0,
                                     SYNC_CAUSER, cause->location, cause->enter});
    model.letter = sync->letter;
    model.leave = cause->leave;
    model.node = cause->node;
    model.peer = settler->location;
    memcpy(sync, &model, offsetof(struct sync_letter, ns));
}

/* How much of a span of the call at hand a location spent flushing. */
static int64_t flushed_ns(const struct settler *settler, uint32_t location, struct span span)
{
    int64_t start = clocks_aligned(settler->job->clocks, settler->location, span.start);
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

static void charge_completion(struct settler *settler, const struct wait_letter *completion)
{
    if (completion->ns)
        *sum_of(settler, completion->node, completion->letter.kind) += own_ns(
            settler, (struct span){completion->end - completion->ns, completion->end}, NO_ID);
}

static void charge(struct settler *settler, const struct wait_letter *wait)
{
    const struct measuring_job *job = settler->job;
    struct span span = {wait->letter.order, wait->letter.order + wait->ns};
    int64_t ns = own_ns(settler, span, NO_ID);
    int64_t tool_ns = 0;
    if (G_UNLIKELY(job->flushes->len)) {
        ns -= MIN(ns, own_ns(settler, span, settler->location));
        tool_ns = MIN(ns, own_ns(settler, span, wait->cause.location));
        *sum_of(settler, wait->node, METRIC_FLUSH_WAIT) += tool_ns;
    }
    if (wait->letter.kind < METRIC_COUNT)
        *sum_of(settler, wait->node, wait->letter.kind) += ns - tool_ns;
    if (wait->letter.kind == METRIC_LATE_SENDER) {
        settler->recent[settler->late_sends++ % WRONG_ORDER_MEMORY] = (struct late_send){
            wait->sent, ns - tool_ns, sum_of(settler, wait->node, METRIC_WRONG_ORDER)};
        settler->latest_sent = MAX(settler->latest_sent, wait->sent);
    }
    if (job->office->syncs)
        post_syncs(settler, wait, ns);
}

/* Of one call's waits only the longest counts, and a late receiver only if there is no other. */
static bool outranks(const struct wait_letter *wait, const struct wait_letter *other)
{
    bool is_late_receiver = wait->letter.kind == METRIC_LATE_RECEIVER;
    if (is_late_receiver != (other->letter.kind == METRIC_LATE_RECEIVER))
        return !is_late_receiver;
    if (wait->ns != other->ns || wait->sent != other->sent)
        return wait->ns != other->ns ? wait->ns > other->ns : wait->sent > other->sent;
    return pair_key(wait->cause.location, wait->letter.kind) <
           pair_key(other->cause.location, other->letter.kind);
}

static void settle_call(struct settler *settler, struct inbox *inbox)
{
    struct wait_letter longest = {.ns = -1};
    struct wait_letter completion = {.ns = 0}; /* held until the interruptions are known */
    int64_t earliest_sent = INT64_MAX;
    int64_t enter = inbox->letter->order;
    for (; inbox_is_in(inbox, settler->location) && inbox->letter->order == enter;
         inbox_advance(inbox)) {
        const struct wait_letter *wait = (const void *)inbox->letter;
        if (wait->letter.kind == WAIT_KIND_RECEIPT || wait->letter.kind == METRIC_LATE_SENDER)
            earliest_sent = MIN(earliest_sent, wait->sent);
        if (wait->letter.size == sizeof *wait) {
            if (longest.ns < 0 || outranks(wait, &longest))
                longest = *wait;
        } else if (wait->letter.kind == WAIT_KIND_INTERRUPTION) {
            g_array_append_vals(settler->interruptions,
                                &(struct span){wait->end - wait->ns, wait->end}, 1);
        } else if (wait->letter.kind < METRIC_COUNT) {
            charge_completion(settler, &completion);
            memcpy(&completion, wait, offsetof(struct wait_letter, leave));
        }
    }
    charge_completion(settler, &completion);
    note_receipt(settler, earliest_sent);
    if (longest.ns >= 0)
        charge(settler, &longest);
    settler->interruptions->len = 0;
}

void settle_waits(uint32_t rank, void *data)
{
    const struct measuring_job *job = data;
    struct inbox inbox;
    inbox_init(&inbox, job->office->waits, rank, READ_LAST_TIME);
    g_autoptr(GArray) interruptions = g_array_new(false, false, sizeof(struct span));
    while (inbox.letter) {
        struct settler settler = {.job = job,
                                  .rank = rank,
                                  .location = inbox.letter->group,
                                  .interruptions = interruptions,
                                  .latest_sent = NO_TIME};
        lookup_init(&settler.sums, g_free);
        while (inbox_is_in(&inbox, settler.location))
            settle_call(&settler, &inbox);
        uint32_t thread = trace_location(job->trace, settler.location)->thread;
        uint64_t key;
        const int64_t *ns;
        LOOKUP_EACH (&settler.sums, key, ns)
            analysis_add_value(job->analysis, (struct value){key >> 32, rank, thread, (uint32_t)key,
                                                             to_seconds(*ns)});
        lookup_deinit(&settler.sums);
    }
    inbox_deinit(&inbox);
}
