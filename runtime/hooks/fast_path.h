/*
 * The hot path of every function hook: one table look-up, one clock read and one store to the
 * buffer. Each function here returns false, having changed nothing, if the slow path must act.
 * The frame, the event, the cursor and the top are stored in this order: recovery.c counts on it.
 */
#pragma once

#include "runtime/core/thread.h"
#include "runtime/system/clock.h"

struct hook {
    uintptr_t key;        /* tells the function from all others; 0 in an exit that does not know */
    uintptr_t token;      /* ties the exit to the entry */
    uintptr_t position;   /* of the function's frame on the machine's stack */
    uintptr_t dead_below; /* open frames below this position were left without an exit hook */
    uintptr_t call_site;  /* 0 if the function cannot be an inlined one */
    uintptr_t site;       /* where the hook returns to */
};

/* One visit in so many takes the slow path, where the throttle times it. */
enum { VISITS_PER_SAMPLE = 256 };

/* Stands in a thread's table for the hooks that are off but could not be taken out of the code. */
extern struct region muted_region;

ALWAYS_INLINE bool hook_is_inlined(const struct hook *hook, const struct frame *top)
{
    return hook->call_site && hook->call_site == top->call_site && hook->token != top->token;
}

ALWAYS_INLINE const struct node_record *site_qualifier(const struct hook *hook)
{
    return (const struct node_record *)(hook->key ^ UINTPTR_MAX);
}

/* Ends the fast path. Returns true if the hook is muted. */
ALWAYS_INLINE bool hook_give_way(struct thread *thread, const struct hook *hook)
{
    bool is_muted =
        paths_find(&thread->paths, site_qualifier(hook), hook->site)->region == &muted_region;
    thread_release(thread);
    return is_muted;
}

ALWAYS_INLINE bool hook_enter_quickly(const struct hook *hook)
{
    struct thread *thread = thread_acquire_quickly(hook->position);
    if (UNLIKELY(!thread))
        return thread_is_deaf(hook->position);
    struct frame *top = thread->top;
    const struct path *path = paths_find(&thread->paths, top->node, hook->key);
    struct node_record *node = path->node;
    if (UNLIKELY(!node || path->region->is_off || top->position < hook->dead_below ||
                 top == thread->last_frame || thread->cursor > thread->cursor_limit ||
                 node->totals[thread->paused].visits % VISITS_PER_SAMPLE == 0))
        return hook_give_way(thread, hook);
    struct thread_record *record = thread->record;
    uint64_t now = arch_counter();
    uint64_t delta = now - record->last_ticks;
    if (UNLIKELY(delta >= EVENT_DELTA_LIMIT)) {
        thread_release(thread);
        return false;
    }
    uint64_t words = (uint64_t)path->region->id << 32 | event_head(EVENT_ENTER, delta);
    uint32_t *cursor = thread->cursor;
    /* An inlined function lives as long as its host, wherever the stack pointer stands now. */
    top[1] = (struct frame){node,
                            path->region,
                            hook->token,
                            hook_is_inlined(hook, top) ? top->position : hook->position,
                            hook->call_site,
                            0};
    __builtin_memcpy(cursor, &words, sizeof words);
    SIGNAL_FENCE();
    thread->cursor = cursor + 2;
    SIGNAL_FENCE();
    thread->top = top + 1;
    top->node->totals[thread->paused].ticks += delta;
    node->totals[thread->paused].visits++;
    record->last_ticks = now;
    record->node = node->id;
    thread_release(thread);
    return true;
}

ALWAYS_INLINE bool hook_leave_quickly(const struct hook *hook)
{
    struct thread *thread = thread_acquire_quickly(hook->position);
    if (UNLIKELY(!thread))
        return thread_is_deaf(hook->position);
    struct frame *top = thread->top;
    if (UNLIKELY(top->token != hook->token || top->sampled_since ||
                 thread->cursor > thread->cursor_limit))
        return hook_give_way(thread, hook);
    struct thread_record *record = thread->record;
    uint64_t now = arch_counter();
    uint64_t delta = now - record->last_ticks;
    if (UNLIKELY(delta >= EVENT_DELTA_LIMIT)) {
        thread_release(thread);
        return false;
    }
    uint32_t *cursor = thread->cursor;
    *cursor = event_head(EVENT_LEAVE, delta);
    SIGNAL_FENCE();
    thread->cursor = cursor + 1;
    SIGNAL_FENCE();
    thread->top = top - 1;
    top->node->totals[thread->paused].ticks += delta;
    record->last_ticks = now;
    record->node = top[-1].node->id;
    thread_release(thread);
    return true;
}
