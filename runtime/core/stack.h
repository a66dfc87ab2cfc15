/* A thread's stack of open regions. Entering and leaving keep the profile and emit the events. */
#pragma once

#include "runtime/core/emit.h"
#include "runtime/core/thread.h"

/* In the shelter. */
bool stack_init(struct thread *thread);

bool stack_grow(struct thread *thread);

/* The node for a region below `parent`, made if it is new; NULL once recording has failed. */
struct node_record *stack_new_child(struct thread *thread, const struct node_record *parent,
                                    struct region *region);

ALWAYS_INLINE struct node_record *
stack_child(struct thread *thread, const struct node_record *parent, struct region *region)
{
    const struct path *path = paths_find(&thread->paths, parent, (uintptr_t)region);
    return LIKELY(path->key) ? path->node : stack_new_child(thread, parent, region);
}

/*
 * Opens a frame at the thread's present time, by an event of this kind. Without a position it
 * lives as long as the one below, until told.
 */
ALWAYS_INLINE bool stack_push(struct thread *thread, enum event_kind kind, struct frame frame)
{
    if (UNLIKELY(!frame.node || (thread->top == thread->last_frame && !stack_grow(thread))))
        return false;
    frame.position = frame.position ? frame.position : thread->top->position;
    thread->top[1] = frame;
    emit_uncounted(thread, &(struct event){.kind = kind, .region = frame.region->id});
    thread->top++;
    frame.node->totals[thread->paused].visits += kind == EVENT_ENTER;
    if (kind == EVENT_REENTER && !thread->paused) {
        frame.node->buffer_bytes += visit_buffer_bytes();
        frame.node->otf2_bytes += visit_otf2_bytes(frame.region->id) +
                                  event_layouts[EVENT_REENTER].otf2_bytes -
                                  event_layouts[EVENT_ENTER].otf2_bytes;
    }
    thread->record->node = frame.node->id;
    return true;
}

/* For a frame whose node is not known yet. Its region may be NULL. */
ALWAYS_INLINE bool stack_enter(struct thread *thread, struct frame frame)
{
    frame.node = frame.region ? stack_child(thread, thread->top->node, frame.region) : NULL;
    return stack_push(thread, EVENT_ENTER, frame);
}

/* Closes the top frame at the thread's present time. */
ALWAYS_INLINE void stack_leave(struct thread *thread)
{
    emit_uncounted(thread, &(struct event){.kind = EVENT_LEAVE});
    thread->record->node = (--thread->top)->node->id;
}

/* Closes the frames above `frame`, whose exits were skipped. */
void stack_unwind_to(struct thread *thread, const struct frame *frame, uint64_t now);

/* The alternate stack for signal handlers; empty if there is none. */
struct span stack_of_signals(void);

/* Closes the frames that lay below `position` on the machine's stack. */
void stack_close_dead(struct thread *thread, uintptr_t position);

ALWAYS_INLINE void stack_check(struct thread *thread, uintptr_t position)
{
    if (UNLIKELY(thread->top->position < position))
        stack_close_dead(thread, position);
}

/*
 * The region of this kind at a code address. The thread remembers it, so this seldom takes a lock.
 */
struct region *stack_region_at(struct thread *thread, enum region_kind kind, uintptr_t address);

/*
 * Closes the frames that unwinding has opened, once hooks or the program's own regions take over.
 */
void stack_close_callers(struct thread *thread, uint64_t now);

/* The innermost open frame of this kind, or NULL. */
struct frame *stack_innermost(struct thread *thread, enum region_kind kind);

/* An open function that was throttled may never report its exit: the next event closes it. */
void stack_doom_throttled(struct thread *thread);

/* Takes a worker out of its parallel region, at the time that its team's master noted. */
void stack_leave_team(struct thread *thread);
