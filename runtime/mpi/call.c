#include "runtime/mpi/call.h"

#include "runtime/core/exclusion.h"
#include "runtime/core/polls.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/format/conventions.h"
#include "runtime/hooks/throttle.h"
#include "runtime/mpi/origins.h"
#include "runtime/mpi/unrecorded.h"
#include "runtime/sampling/callers.h"

static struct region *regions[FUNCTION_COUNT];
static struct region excluded;

static struct region *define_region(enum mpi_function function)
{
    const struct mpi_description *description = &mpi_descriptions[function];
    const char *name = description->profiling_name + 1;
    struct region *region = NULL;
    if (mpi_is_supported()) {
        origins_init();
        region = !(description->flags & MPI_FLAG_KEPT) && exclusion_has_mpi(function)
                     ? &excluded
                     : region_named(REGION_MPI, description->role, name, "MPI", 0);
    }
    if (region == &excluded)
        state_add_text(TEXT_EXCLUDED_CALL, name);
    STORE(regions[function], region);
    return region;
}

struct staged_event {
    enum moment moment;
    enum event_kind kind;
    uint32_t fields[EVENT_MAX_WORDS];
};

RARE uint32_t *call_stage(struct call *call, enum moment moment, enum event_kind kind)
{
    static struct staged_event lost;
    struct scratch_space *space = &call->thread->staged_events;
    size_t bytes = (call->staged_count + 1) * sizeof lost;
    if (bytes > space->size && !scratch_grow(space, bytes)) {
        process_give_up(-ENOMEM);
        return lost.fields;
    }
    struct staged_event *staged = (struct staged_event *)space->bytes + call->staged_count++;
    staged->moment = moment;
    staged->kind = kind;
    return staged->fields;
}

RARE void call_emit_staged(struct call *call)
{
    const struct staged_event *staged = call->thread->staged_events.bytes;
    for (size_t index = 0; index < call->staged_count; index++) {
        struct event event = {.kind = staged[index].kind};
        event_decode_fields(staged[index].fields, &event);
        call_emit_now(call, staged[index].moment, &event);
    }
    call->staged_count = 0;
}

/* Returns false if a call that is made within another is not to be recorded. */
static RARE bool nest(struct call *call, struct thread *thread, enum mpi_function function,
                      uintptr_t caller)
{
    call->outer_call = thread->outcall;
    call->outer_awaited = thread->record->awaited;
    call->level = thread->outcall.level + 1;
    return call->level < MAX_CALL_LEVELS && !mpi_calls_for_itself(thread, function, caller);
}

ALWAYS_INLINE void hand_back(struct call *call)
{
    if (UNLIKELY(call->before)) {
        call->thread->outcall = call->outer_call;
        call->thread->record->awaited = call->outer_awaited;
    }
    thread_hand_back(call->thread, call->before);
}

/* Unwinding would cost most of what the throttle saves, so such a call goes without its callers. */
static struct node_record *pooled_node(struct thread *thread, struct region *function)
{
    static struct region *pool;
    if (!LOAD(pool))
        STORE(pool, region_named(REGION_POOL, 0, POOL_REGION_NAME, "", 0));
    const struct node_record *parent =
        pool ? stack_child(thread, thread->frames->node, pool) : NULL;
    return parent ? stack_child(thread, parent, function) : NULL;
}

/* For a throttled function: no clock is read, and no event is written. */
static __attribute__((noinline)) void count_only(struct thread *thread, struct region *function,
                                                 struct caller caller, bool is_nested)
{
    if (!is_nested)
        stack_check(thread, caller.position);
    struct node_record *node =
        callers_need_unwinding(thread) && !(process.record->flags & PROCESS_HAS_HOOKS)
            ? pooled_node(thread, function)
            : stack_child(thread, thread->top->node, site_region(thread, function, caller));
    if (node && !thread->paused) {
        node->totals[0].visits++;
        node->merged_visits++;
    }
}

/* Opens the callers of a program without hooks, and returns the function's region at this place. */
ALWAYS_INLINE struct region *reach_site(const struct call *call, struct region *function)
{
    struct caller caller = call->caller;
    const struct python_line *line =
        LIKELY(!call->before) ? callers_enter(call->thread, caller.position, caller.address)
                              : callers_find_line(call->thread, caller.position, caller.address);
    return UNLIKELY(line) ? site_in_python(call->thread, function, line)
                          : site_region(call->thread, function, caller);
}

ALWAYS_INLINE bool prepare(struct call *call, enum mpi_function function, struct caller caller)
{
    struct thread *thread = thread_borrow(caller.position, &call->before);
    if (UNLIKELY(!thread))
        return false;
    call->level = 0;
    struct region *region = LOAD(regions[function]);
    if (UNLIKELY(
            (call->before && !nest(call, thread, function, caller.address)) ||
            (!region && (LOAD(mpi.is_refused) || !(region = SHELTERED(define_region, function)))) ||
            (mpi_descriptions[function].flags & MPI_FLAG_INTERNAL &&
             fortran_calls_for_itself(thread, function, caller.address)))) {
        thread_hand_back(thread, call->before);
        return false;
    }
    if (UNLIKELY(region->is_off)) {
        count_only(thread, region, caller, call->before);
        thread_hand_back(thread, call->before);
        return false;
    }
    call->thread = thread;
    call->depth_bytes = SIZE_MAX;
    call->caller = caller;
    call->request = NULL;
    call->held_count = 0;
    call->staged_count = 0;
    thread->record->awaited.kind = BLOCKED_NOT;
    if (LIKELY(!call->before))
        stack_check(thread, caller.position);
    call->region = region == &excluded ? NULL : reach_site(call, region);
    call->is_recorded = call->region && !thread->paused;
    if (UNLIKELY(unrecorded_is_pending) && !thread->paused) {
        unrecorded_report(call);
        call_emit_staged(call);
    }
    /* Now, or the wait for a chunk would count as the call's. */
    if (UNLIKELY(thread->cursor > thread->cursor_limit || thread->stall.end_ticks)) {
        emit_make_room(thread);
        emit_settle(thread);
    }
    return true;
}

ALWAYS_INLINE size_t depth_bytes(const struct thread *thread)
{
    return (const char *)thread->top - (const char *)thread->frames;
}

ALWAYS_INLINE void enter(struct call *call)
{
    thread_advance(call->thread, call->start_ticks);
    /* Below its caller, so that an error handler that throws or jumps out of MPI closes it. */
    if (stack_enter(call->thread,
                    (struct frame){.region = call->region, .position = call->caller.position - 1}))
        call->depth_bytes = depth_bytes(call->thread);
}

bool call_begin(struct call *call, enum mpi_function function, struct caller caller)
{
    if (!prepare(call, function, caller))
        return false;
    if (call->region) {
        call->start_ticks = clock_ticks();
        enter(call);
    }
    return true;
}

bool call_begin_poll(struct call *call, enum mpi_function function, struct caller caller)
{
    if (!prepare(call, function, caller))
        return false;
    if (call->region)
        call->start_ticks = clock_ticks();
    return true;
}

bool call_poll_found(struct call *call, bool found)
{
    if (call->region)
        call->region = polls_region(call->thread, call->region);
    if (call->region && found)
        enter(call);
    else if (call->region)
        polls_add(call->thread, call->region, call->start_ticks, call->end_ticks);
    if (!found)
        hand_back(call);
    return found;
}

void call_note_trivial(const struct call *call)
{
    if (call->is_recorded && process.settings.throttle)
        throttle_note_mpi_call(call->thread, (struct region *)call->region->callee,
                               call->end_ticks - call->start_ticks);
}

void call_end(struct call *call)
{
    struct thread *thread = call->thread;
    if (UNLIKELY(call->staged_count))
        call_emit_staged(call);
    /* A jump within a callback may have left more frames open, or fewer. */
    while (depth_bytes(thread) >= call->depth_bytes) {
        thread_advance(thread, call->end_ticks);
        stack_leave(thread);
    }
    thread->record->awaited.kind = BLOCKED_NOT;
    hand_back(call);
}
