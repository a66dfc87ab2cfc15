/*
 * Appending events to a thread's chunk. An event takes the time that the thread has reached.
 * Outside a trace the events go to a scratch chunk, so that all modes share one path.
 */
#pragma once

#include "runtime/core/thread.h"

/* In the shelter: gives a new thread its first chunk. */
void emit_start(struct thread *thread);

/* Makes room for one event, and brings its time within reach. */
void emit_make_room(struct thread *thread);

/* Charges the time for which the thread has waited for chunks, once its own time may move on. */
void emit_settle(struct thread *thread);

/* Notes that the trace and the stack agree here; and finds how far the trace has come since. */
void emit_checkpoint(struct thread *thread);
struct checkpoint emit_reread(struct thread *thread);

/* In the shelter: turns the thread's events to the scratch chunk, and back. */
void emit_hold(struct thread *thread);
void emit_continue(struct thread *thread);

/* Moves the thread's time on, and charges it to the open region. Time never goes back. */
ALWAYS_INLINE void thread_advance(struct thread *thread, uint64_t now)
{
    if (UNLIKELY(now < thread->record->last_ticks))
        return;
    uint64_t ticks = now - thread->record->last_ticks;
    thread->top->node->totals[thread->paused].ticks += ticks;
    thread->unwritten_ticks += ticks;
    thread->record->last_ticks = now;
}

/* The head word is written last: a reader, even after SIGKILL, sees all of an event or none. */
ALWAYS_INLINE void emit_unchecked(struct thread *thread, const struct event *event, uint64_t delta)
{
    uint32_t *words = thread->cursor;
    event_encode_fields(words + 1, event);
    STORE(words[0], event_head(event->kind, delta));
    SIGNAL_FENCE();
    thread->cursor = words + event_words(event->kind);
    SIGNAL_FENCE();
}

ALWAYS_INLINE void emit_uncounted(struct thread *thread, const struct event *event)
{
    if (UNLIKELY(thread->cursor > thread->cursor_limit ||
                 thread->unwritten_ticks >= EVENT_DELTA_LIMIT))
        emit_make_room(thread);
    emit_unchecked(thread, event, thread->unwritten_ticks);
    thread->unwritten_ticks = 0;
}

/* For events other than enter and leave: the open region's node notes their size for the scorer. */
ALWAYS_INLINE void emit(struct thread *thread, const struct event *event)
{
    if (!thread->paused) {
        thread->top->node->buffer_bytes += event_buffer_bytes(event->kind);
        thread->top->node->otf2_bytes += event_otf2_bytes(event);
    }
    emit_uncounted(thread, event);
}
