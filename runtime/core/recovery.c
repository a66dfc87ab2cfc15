#include "runtime/core/recovery.h"

#include "runtime/core/emit.h"
#include "runtime/core/shelter.h"
#include "runtime/core/sources.h"
#include "runtime/core/stack.h"

/* An event is written before the stack changes, so the trace may be one step ahead of it. */
static void follow_trace(struct thread *thread)
{
    struct checkpoint reached = emit_reread(thread);
    size_t depth = thread->top - thread->frames;
    if (reached.ticks > thread->record->last_ticks)
        thread->record->last_ticks = reached.ticks;
    thread->unwritten_ticks = thread->record->last_ticks - reached.ticks;
    thread->top += (ptrdiff_t)reached.depth - (ptrdiff_t)depth;
    emit_uncounted(thread, &(struct event){.kind = EVENT_GAP});
}

static void recover(struct thread *thread)
{
    if (thread_activity(thread) == THREAD_BUSY && thread->chunks.first && !thread->paused)
        follow_trace(thread);
    thread->record->node = thread->top->node->id;
    thread->record->awaited.kind = BLOCKED_NOT;
    thread->polls.count = 0;
    sources_recover();
    thread_release(thread);
}

static bool is_occupied(const struct thread *thread)
{
    return thread_activity(thread) == THREAD_BUSY || thread_activity(thread) == THREAD_IN_CALL;
}

void recovery_land(struct thread *thread, uintptr_t position)
{
    if (!is_occupied(thread))
        return;
    /* A handler on its own stack may jump within that, wherever it lies. */
    struct span signal_stack = stack_of_signals();
    bool was_in_handler = span_holds(signal_stack, thread_position(thread));
    if (was_in_handler == span_holds(signal_stack, position) ? thread_position(thread) <= position
                                                             : was_in_handler)
        SHELTERED(recover, thread);
}

void recovery_suspect(struct thread *thread, uintptr_t position)
{
    if (!thread->coroutines.is_preemptive && span_holds(thread->own_stack, position) &&
        span_holds(thread->own_stack, thread_position(thread)))
        recovery_land(thread, position);
}
