/*
 * Walks the calling thread's stack by its unwind tables, in the shelter. It takes none of the
 * loader's locks, and tables that are wrong or missing only cut the stack short.
 */
#pragma once

#include "runtime/core/thread.h"

enum { MOST_STACK_FRAMES = 96 };

struct stack_frame {
    uintptr_t address;  /* inside the instruction that runs, or that called the next frame */
    uintptr_t function; /* where its function starts */
    uintptr_t slot;     /* where the address came from on the stack */
    uintptr_t position; /* its stack pointer */
};

void unwind_init(void);

/*
 * The program's frames at or above a stack position, innermost first. The runtime's own are left
 * out, and so are those that start the process or the thread. The walk starts from the `context` of
 * a signal, if that is not NULL.
 */
size_t unwind_stack(struct thread *thread, const ucontext_t *context, uintptr_t position,
                    struct stack_frame frames[MOST_STACK_FRAMES]);
