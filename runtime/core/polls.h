/*
 * Failed polls. A run of them with no other event in between is one event for each polling
 * function, which is updated in place. Their count and their time stay exact.
 */
#pragma once

#include "runtime/core/thread.h"

void polls_add(struct thread *thread, struct region *region, uint64_t start_ticks,
               uint64_t end_ticks);

/* The same for time that is no visit. */
void polls_add_time(struct thread *thread, struct region *region, uint64_t start_ticks,
                    uint64_t end_ticks);

/* The polls of one function in a run count at the place of the first, so they make one wait. */
struct region *polls_region(struct thread *thread, struct region *region);

/* Whether nothing else has happened since the thread's last poll. */
ALWAYS_INLINE bool polls_are_running(const struct thread *thread)
{
    return thread->polls.end == thread->cursor && thread->polls.caller == thread->top->node;
}
