/*
 * Call paths for a program without hooks: the functions on the stack at each MPI or I/O call become
 * open regions. They stay open until the next call, though the program may have left them: the
 * analyzer shares their own time out by the samples; see stretches.h.
 */
#pragma once

#include "runtime/python/interpreter.h"
#include "runtime/python/join.h"

extern bool callers_are_wanted;

void callers_init(void);
const struct python_line *callers_follow(struct thread *thread, uintptr_t position,
                                         uintptr_t address, uint64_t since);

ALWAYS_INLINE bool callers_need_unwinding(const struct thread *thread)
{
    return (!thread->has_hooks && callers_are_wanted) || python.is_program;
}

/*
 * For a call into the runtime from this stack position, that `address` tells from others. Returns
 * the line of Python that stands for the call, if one does.
 */
ALWAYS_INLINE const struct python_line *callers_enter(struct thread *thread, uintptr_t position,
                                                      uintptr_t address)
{
    return UNLIKELY(callers_need_unwinding(thread)) ? callers_follow(thread, position, address, 0)
                                                    : NULL;
}

/* That line alone, for a call from within another. */
const struct python_line *callers_find_line(struct thread *thread, uintptr_t position,
                                            uintptr_t address);

/* As callers_enter at the end of a call, for the time at which it began. */
ALWAYS_INLINE void callers_enter_late(struct thread *thread, uintptr_t position, uint64_t since)
{
    if (UNLIKELY(!thread->has_hooks) && callers_are_wanted)
        callers_follow(thread, position, 0, since);
}
