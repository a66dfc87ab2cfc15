#include "runtime/hooks/coroutines.h"

#include <ucontext.h>

#include "runtime/core/interpose.h"
#include "runtime/core/memory.h"
#include "runtime/core/stack.h"
#include "runtime/system/clock.h"

/* The frames of a coroutine that has yielded. */
struct parked {
    uintptr_t position; /* at which it saved its context */
    size_t count;
    size_t capacity;
    struct frame frames[];
};

/* The floor is out of reach of any position, so it is gone only if its own exit hook has come. */
static bool coroutine_is_running(struct thread *thread)
{
    struct coroutines *state = &thread->coroutines;
    return state->is_running = state->is_running && thread->frames + state->floor <= thread->top &&
                               thread->frames[state->floor].position == UINTPTR_MAX;
}

/* Leaves the thread on its floor, with no coroutine's frames above. */
static void clear_floor(struct thread *thread)
{
    struct coroutines *state = &thread->coroutines;
    if (!coroutine_is_running(thread)) {
        state->floor = thread->top - thread->frames;
        state->floor_position = thread->top->position;
        state->is_running = true;
        thread->top->position = UINTPTR_MAX;
    }
    stack_unwind_to(thread, thread->frames + state->floor, clock_ticks());
}

static void return_to_own_stack(struct thread *thread)
{
    clear_floor(thread);
    thread->top->position = thread->coroutines.floor_position;
    thread->coroutines.is_running = false;
}

/* Saving a context again ends the one that was there, so its space can be used again. */
static struct parked *park(struct thread *thread, const void *context, uintptr_t position)
{
    const struct frame *floor = thread->frames + thread->coroutines.floor;
    size_t count = thread->top - floor;
    struct parked *parked = table_get(&thread->coroutines.parked, (uintptr_t)context);
    if (!parked || parked->capacity < count) {
        parked = memory_take(sizeof *parked + 2 * count * sizeof *floor);
        if (!parked || !table_set(&thread->coroutines.parked, (uintptr_t)context, parked))
            return NULL;
        parked->capacity = 2 * count;
    }
    for (size_t index = 0; index < count; index++)
        parked->frames[index] = floor[index + 1];
    parked->count = count;
    parked->position = position;
    return parked;
}

static void resume(struct thread *thread, const struct parked *parked, uintptr_t position)
{
    clear_floor(thread);
    size_t count = parked && parked->position == position ? parked->count : 0;
    if (count)
        thread_advance(thread, clock_ticks());
    for (size_t index = 0; index < count; index++) {
        struct frame frame = parked->frames[index];
        frame.node = stack_child(thread, thread->top->node, frame.region);
        frame.sampled_since = 0;
        stack_push(thread, EVENT_REENTER, frame);
    }
}

void coroutines_note_context(struct thread *thread, const void *context, uintptr_t position)
{
    if (coroutine_is_running(thread))
        park(thread, context, position);
}

bool coroutines_follow_jump(struct thread *thread, const void *context, bool is_new, uintptr_t from,
                            uintptr_t to)
{
    const struct parked *parked = table_get(&thread->coroutines.parked, (uintptr_t)context);
    if (parked && parked->position == to) {
        resume(thread, parked, to);
        return false;
    }
    if (!is_new && span_holds(thread->own_stack, to)) {
        return_to_own_stack(thread);
        return true;
    }
    if (!is_new && !span_holds(thread->own_stack, from))
        return true;
    clear_floor(thread);
    return false;
}

/* The other contexts go unrecorded, until the one that holds the thread is back. */
static int switch_unrecorded(ucontext_t *from, const ucontext_t *to)
{
    struct coroutines *state = &thread_self()->coroutines;
    if (state->is_preemptive)
        return REAL(swapcontext)(from, to);
    state->is_preemptive = true;
    int result = REAL(swapcontext)(from, to);
    state->is_preemptive = false;
    return result;
}

/* A coroutine may wake on another thread, whose storage the compiler must look up anew. */
static RARE struct thread *acquire_anew(uintptr_t position)
{
    return thread_acquire(position);
}

EXPORT int swapcontext(ucontext_t *from, const ucontext_t *to)
{
    struct thread *thread = thread_acquire(HERE);
    if (!thread)
        return switch_unrecorded(from, to);
    stack_check(thread, HERE);
    bool is_coroutine = coroutine_is_running(thread);
    const struct parked *parked = is_coroutine ? park(thread, from, HERE) : NULL;
    clear_floor(thread);
    thread_release(thread);

    int result = REAL(swapcontext)(from, to);

    if (!(thread = acquire_anew(HERE)))
        return result;
    if (is_coroutine)
        resume(thread, parked, HERE);
    else
        return_to_own_stack(thread);
    thread_release(thread);
    return result;
}
