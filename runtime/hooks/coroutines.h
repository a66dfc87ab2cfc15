/*
 * Coroutines that run on stacks of their own. The frames of the thread's own stack stay open while
 * one runs, as those of its caller. Its own are closed when it yields, and opened when it resumes.
 */
#pragma once

#include "runtime/core/thread.h"

/*
 * For a busy thread that jumps between these positions. Returns false if it leaves its own stack:
 * the positions of its frames then say nothing of the target's.
 */
bool coroutines_follow_jump(struct thread *thread, uintptr_t from, uintptr_t to);
