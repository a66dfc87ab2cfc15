#include "analyzer/match/windows.h"

#include "analyzer/match/epochs.h"
#include "analyzer/match/window_locks.h"
#include "runtime/format/events.h"

/* What the rank at hand has done on the window at hand, with one other rank or with ALL_PEERS. */
struct partner {
    uint64_t steps[ROLE_WAIT - ROLE_POST + 1]; /* how many calls of each role */
    bool is_accessed;                          /* between a start and a complete */
    bool is_locked;
    struct lock_claim claim;
};

struct follower {
    const struct matching_job *job;
    uint32_t rank;
    uint32_t window;
    struct lookup partners;
    size_t lock_count;
};

static void take_step(struct follower *follower, const struct window_call *step)
{
    const struct trace *trace = follower->job->run->trace;
    const struct group *group = g_hash_table_lookup(trace->groups, GUINT_TO_POINTER(step->group));
    bool is_origin = step->role == ROLE_START || step->role == ROLE_COMPLETE;
    for (uint32_t index = 0; group && !group->is_team && index < group->size; index++) {
        uint32_t rank = group->is_self ? follower->rank : group->members[index];
        struct partner *partner = lookup_make(&follower->partners, rank, sizeof *partner);
        uint64_t *count = &partner->steps[step->role - ROLE_POST];
        if (step->head.kind == WINDOW_SKIPPED_EPOCHS) {
            *count += step->count;
            continue;
        }
        if (is_origin)
            partner->is_accessed = step->role == ROLE_START;
        struct epoch epoch = {follower->window, is_origin ? follower->rank : rank,
                              is_origin ? rank : follower->rank, ++*count};
        epochs_add(follower->job, &epoch, step->role, &step->call);
    }
}

static void lock(struct follower *follower, const struct window_call *request)
{
    struct partner *partner = lookup_make(&follower->partners, request->target, sizeof *partner);
    follower->lock_count += !partner->is_locked;
    partner->is_locked = true;
    partner->claim = (struct lock_claim){
        .requested = graph_enter(follower->job->graph, &request->call),
        .since = NO_TIME,
        .target = request->target,
        .is_exclusive = request->head.kind == WINDOW_LOCK_EXCLUSIVE,
    };
    window_locks_add_attempt(follower->job, follower->window, &partner->claim, request->target,
                             &request->call);
}

static void unlock(struct follower *follower, const struct window_call *release)
{
    struct partner *partner = lookup_get(&follower->partners, release->target);
    if (!partner || !partner->is_locked)
        return;
    window_locks_add_attempt(follower->job, follower->window, &partner->claim, release->target,
                             &release->call);
    window_locks_add_release(follower->job, follower->window, &partner->claim, &release->call);
    partner->is_locked = false;
    follower->lock_count--;
}

static void flush_each_lock(struct follower *follower, const struct call *call)
{
    uint64_t target;
    struct partner *partner;
    LOOKUP_EACH (&follower->partners, target, partner)
        if (partner->is_locked)
            window_locks_add_attempt(follower->job, follower->window, &partner->claim, target,
                                     call);
}

static void access_target(struct follower *follower, const struct window_call *access)
{
    struct partner *partner = lookup_get(&follower->partners, access->target);
    if (!follower->lock_count) {
        if (partner && partner->is_accessed)
            epochs_add(follower->job,
                       &(struct epoch){follower->window, follower->rank, access->target,
                                       partner->steps[ROLE_START - ROLE_POST]},
                       ROLE_NONE, &access->call);
        return;
    }
    if (!partner || !partner->is_locked)
        partner = lookup_get(&follower->partners, ALL_PEERS);
    if (partner && partner->is_locked)
        window_locks_add_attempt(follower->job, follower->window, &partner->claim, access->target,
                                 &access->call);
    else if (access->target == ALL_PEERS)
        flush_each_lock(follower, &access->call);
}

static void follow(struct follower *follower, const struct window_call *call)
{
    enum window_action action = call->head.kind;
    if (action == WINDOW_EPOCH || action == WINDOW_SKIPPED_EPOCHS)
        take_step(follower, call);
    else if (action == WINDOW_ACCESS)
        access_target(follower, call);
    else if (action == WINDOW_UNLOCK)
        unlock(follower, call);
    else if (follower->job->window_locks)
        lock(follower, call);
}

void follow_windows(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct merge merge;
    merge_init(&merge, job->draft->window_calls, rank, READ_LAST_TIME);
    while (merge.record) {
        struct follower follower = {job, rank, merge.record->group};
        lookup_init(&follower.partners, g_free);
        for (; merge_is_in(&merge, follower.window); merge_advance(&merge))
            follow(&follower, (const void *)merge.record);
        lookup_deinit(&follower.partners);
    }
    merge_deinit(&merge);
}
