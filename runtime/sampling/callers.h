/*
 * Call paths for a program without hooks: the functions on the stack at each MPI call become open
 * regions. They stay open until the next call, though the program may have left them: the
 * analyzer shows their own time as that of the code after the call.
 */
#pragma once

#include "runtime/core/thread.h"

extern bool callers_are_wanted;

void callers_init(void);
void callers_follow(struct thread *thread, uintptr_t position, uintptr_t address);

/* For a call into the runtime from this stack position, that `address` tells from others. */
ALWAYS_INLINE void callers_enter(struct thread *thread, uintptr_t position, uintptr_t address)
{
    if (UNLIKELY(!thread->has_hooks) && callers_are_wanted)
        callers_follow(thread, position, address);
}
