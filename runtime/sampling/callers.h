/*
 * Call paths for a program without hooks: the functions on the stack at each MPI call become open
 * regions. They stay open until the next call, though the program may have left them: the
 * analyzer shows their own time as that of the code after the call.
 */
#pragma once

#include "runtime/core/thread.h"

extern bool callers_are_wanted;

void callers_init(void);
void callers_follow(struct thread *thread, const struct outcall *call);

/* `call` may be NULL: then the stack is taken from here on. */
ALWAYS_INLINE void callers_enter(struct thread *thread, const struct outcall *call)
{
    if (UNLIKELY(!thread->has_hooks) && callers_are_wanted)
        callers_follow(thread, call);
}
