#include "analyzer/match/window_locks.h"

#include "analyzer/match/links.h"
#include "analyzer/match/lock_turns.h"
#include "analyzer/match/waiting.h"
#include "runtime/format/events.h"

/* Behind a holder's release may stand those of ranks that enter theirs only to queue for the lock.
 */
enum { KEPT_RELEASES = 8 };

/* The kind is an enum lock_action, the group its window. An attempt stands at its leave, and a
 * release at its enter. */
struct lock_use {
    struct record_head head;
    struct call call;
    struct lock_claim claim;
};

struct releases {
    struct lock_use latest[KEPT_RELEASES];
    size_t count;
};

/* Under ALL_PEERS stand the shared locks on all ranks, and the exclusive locks on any. */
struct target {
    struct releases shared;
    struct releases exclusive;
};

struct sweep {
    const struct matching_job *job;
    struct lookup targets;
    struct lookup handovers; /* by location: the enter of its last release that was waited for */
    struct lock_turns turns;
};

static struct lock_use *add_use(const struct matching_job *job, uint32_t window,
                                enum lock_action action, int64_t time)
{
    uint32_t rank = mix_key(window, 0) % job->run->trace->rank_count;
    return shuffle_add(job->window_locks, sizeof(struct lock_use),
                       (struct record_head){rank, 0, action, window, 2 * time + action});
}

void window_locks_add_attempt(const struct matching_job *job, uint32_t window,
                              struct lock_claim *claim, uint32_t target, const struct call *call)
{
    int64_t leave = graph_leave(job->graph, call);
    struct lock_use *use = add_use(job, window, LOCK_ACQUIRE, leave);
    *use = (struct lock_use){use->head, *call, *claim};
    use->claim.target = target;
    claim->since = leave;
}

void window_locks_add_release(const struct matching_job *job, uint32_t window,
                              const struct lock_claim *claim, const struct call *call)
{
    struct lock_use *use = add_use(job, window, LOCK_RELEASE, graph_enter(job->graph, call));
    *use = (struct lock_use){use->head, *call, *claim};
}

static void keep(struct lookup *targets, uint32_t rank, const struct lock_use *release)
{
    struct target *target = lookup_make(targets, rank, sizeof *target);
    struct releases *releases = release->claim.is_exclusive ? &target->exclusive : &target->shared;
    releases->latest[releases->count++ % KEPT_RELEASES] = *release;
}

/*
 * A release that outlasts the attempt may itself be waiting for the lock, or only be slow to
 * return. It is taken for a holder's if it is short beside the wait, and the attempt cannot be
 * ahead of it.
 */
static bool was_held(const struct graph *graph, const struct lock_use *release,
                     const struct lock_use *attempt)
{
    if (trace_location(graph->trace, release->call.location)->rank ==
        trace_location(graph->trace, attempt->call.location)->rank)
        return false;
    if (graph_leave(graph, &release->call) <= graph_leave(graph, &attempt->call))
        return true;
    int64_t wait_ns = graph_enter(graph, &release->call) - graph_enter(graph, &attempt->call);
    return 2 * (release->call.leave - release->call.enter) < wait_ns &&
           (attempt->claim.since == NO_TIME || release->claim.requested < attempt->claim.requested);
}

/* `best` may be NULL. */
static const struct lock_use *later_holder(const struct graph *graph, const struct lock_use *best,
                                           const struct releases *releases,
                                           const struct lock_use *attempt)
{
    for (size_t index = 0; index < MIN(releases->count, KEPT_RELEASES); index++) {
        const struct lock_use *release = &releases->latest[index];
        bool is_later = !best || release->head.order > best->head.order ||
                        (release->head.order == best->head.order &&
                         release->call.location < best->call.location);
        if (is_later && was_held(graph, release, attempt))
            best = release;
    }
    return best;
}

static const struct lock_use *last_holder(struct sweep *sweep, const struct lock_use *attempt)
{
    const struct graph *graph = sweep->job->graph;
    const struct target *own = lookup_get(&sweep->targets, attempt->claim.target);
    const struct target *all = lookup_get(&sweep->targets, ALL_PEERS);
    const struct lock_use *holder =
        own ? later_holder(graph, NULL, &own->exclusive, attempt) : NULL;
    if (own && attempt->claim.is_exclusive)
        holder = later_holder(graph, holder, &own->shared, attempt);
    if (all && attempt->claim.is_exclusive)
        holder = later_holder(graph, holder, &all->shared, attempt);
    return holder;
}

static void match_attempt(struct sweep *sweep, const struct lock_use *attempt)
{
    struct graph *graph = sweep->job->graph;
    int64_t enter = graph_enter(graph, &attempt->call);
    int64_t period_ns = attempt->claim.since == NO_TIME
                            ? lock_turns_note(&sweep->turns, attempt->call.location, enter)
                            : enter - attempt->claim.requested;
    /* A release that is slow to return may outlast the whole turn of one that waited for it. */
    const int64_t *handover = lookup_get(&sweep->handovers, attempt->call.location);
    const struct lock_use *holder =
        handover && *handover == attempt->call.enter ? NULL : last_holder(sweep, attempt);
    if (!holder)
        return;
    const struct call *release = &holder->call;
    bool has_waited = waiting_add(graph, &attempt->call, release, EDGE_ACCESS, METRIC_WAIT_LOCK);
    if (has_waited)
        *(int64_t *)lookup_make(&sweep->handovers, release->location, sizeof(int64_t)) =
            release->enter;
    int64_t released = graph_enter(graph, release);
    if (graph_has_links(graph) && (has_waited || released > attempt->claim.since) &&
        lock_turn_matters(released - holder->claim.requested, enter - released, period_ns))
        link_calls(sweep->job, release, &attempt->call, LINK_LOCK);
}

static void match_window(const struct matching_job *job, struct merge *merge)
{
    struct sweep sweep = {job};
    lookup_init(&sweep.targets, g_free);
    lookup_init(&sweep.handovers, g_free);
    lock_turns_init(&sweep.turns);
    for (uint64_t window = merge->record->group; merge_is_in(merge, window); merge_advance(merge)) {
        const struct lock_use *use = (const void *)merge->record;
        if (use->head.kind == LOCK_ACQUIRE) {
            match_attempt(&sweep, use);
            continue;
        }
        keep(&sweep.targets, use->claim.target, use);
        if (use->claim.is_exclusive)
            keep(&sweep.targets, ALL_PEERS, use);
    }
    lookup_deinit(&sweep.targets);
    lookup_deinit(&sweep.handovers);
    lock_turns_deinit(&sweep.turns);
}

void match_window_locks(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct merge merge;
    merge_init(&merge, job->window_locks, rank, READ_LAST_TIME);
    while (merge.record)
        match_window(job, &merge);
    merge_deinit(&merge);
}
