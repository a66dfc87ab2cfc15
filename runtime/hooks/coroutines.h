/*
 * Coroutines that run on stacks of their own. The frames of the thread's own stack stay open while
 * one runs, as those of its caller. Its own are closed when it yields, and opened when it resumes.
 */
#pragma once

#include "runtime/core/thread.h"

/* For a busy thread that saves its context in this place, to be jumped to at this position. */
void coroutines_note_context(struct thread *thread, const void *context, uintptr_t position);

/*
 * For a busy thread that jumps to a context, which `is_new` if it comes from makecontext. Returns
 * false if that has set its frames right; else those below `to` are still to be closed.
 */
bool coroutines_follow_jump(struct thread *thread, const void *context, bool is_new, uintptr_t from,
                            uintptr_t to);
