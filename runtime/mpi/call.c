#include "runtime/mpi/call.h"

#include "runtime/core/exclusion.h"
#include "runtime/core/polls.h"
#include "runtime/core/state.h"
#include "runtime/mpi/fortran.h"
#include "runtime/mpi/unrecorded.h"
#include "runtime/sampling/callers.h"

static struct region *regions[FUNCTION_COUNT];
static struct region excluded;

static RARE struct region *define_region(enum mpi_function function)
{
    int kept_errno = errno;
    const struct mpi_description *description = &mpi_descriptions[function];
    const char *name = description->profiling_name + 1;
    struct region *region = NULL;
    if (mpi_is_supported()) {
        fortran_find_bindings();
        region = !description->is_kept && exclusion_has_mpi(function)
                     ? &excluded
                     : region_named(REGION_MPI, description->role, name, "MPI", 0);
    }
    if (region == &excluded)
        state_add_text(TEXT_EXCLUDED_CALL, name);
    STORE(regions[function], region);
    errno = kept_errno;
    return region;
}

ALWAYS_INLINE bool prepare(struct call *call, enum mpi_function function, struct caller caller)
{
    struct thread *thread = thread_acquire();
    if (UNLIKELY(!thread))
        return false;
    struct region *region = LOAD(regions[function]);
    if (UNLIKELY((!region && !(region = define_region(function))) ||
                 (mpi_descriptions[function].is_internal &&
                  fortran_calls_for_itself(thread, function, caller.address)))) {
        thread_release(thread);
        return false;
    }
    call->thread = thread;
    call->region = region == &excluded ? NULL : region;
    call->is_recorded = call->region && !thread->paused;
    call->is_entered = false;
    call->caller = caller;
    call->request = NULL;
    call->held_count = 0;
    thread->record->awaited.kind = BLOCKED_NOT;
    stack_check(thread, caller.position);
    if (call->region)
        callers_enter(thread, caller.position, caller.address);
    if (UNLIKELY(unrecorded_is_pending) && !thread->paused)
        unrecorded_report(thread);
    return true;
}

ALWAYS_INLINE void enter(struct call *call)
{
    thread_advance(call->thread, call->start_ticks);
    struct frame *frame = stack_enter(call->thread, call->region);
    call->is_entered = frame != NULL;
    /* Below its caller, so that an error handler that throws or jumps out of MPI closes it. */
    if (frame)
        frame->position = call->caller.position - 1;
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
    if (call->region) {
        if (UNLIKELY(call->thread->cursor > call->thread->cursor_limit))
            emit_make_room(call->thread);
        call->start_ticks = clock_ticks();
    }
    return true;
}

bool call_poll_found(struct call *call, bool found)
{
    if (call->region && found)
        enter(call);
    else if (call->region)
        polls_add(call->thread, call->region, call->start_ticks, call->end_ticks);
    if (!found)
        thread_release(call->thread);
    return found;
}

void call_end(struct call *call)
{
    struct thread *thread = call->thread;
    if (call->is_entered) {
        thread_advance(thread, call->end_ticks);
        stack_leave(thread);
    }
    thread->record->awaited.kind = BLOCKED_NOT;
    thread_release(thread);
}
