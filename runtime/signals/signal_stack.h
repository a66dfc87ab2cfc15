/*
 * A sampled thread takes its samples on an alternate stack: a signal's frame is too large for a
 * coroutine's. That stack is the program's if it has one, and else one that it does not see.
 */
#pragma once

#include <stdbool.h>
#include <ucontext.h>

/*
 * These are for the shelter. `space` keeps the stack's memory for the next thread. `stop` is called
 * before the program gives the thread a stack that is too small.
 */
void signal_stack_install(void **space, void (*stop)(void));
void signal_stack_remove(void);

/* The return from a handler puts back the stack that its signal found. This changes that. */
void signal_stack_keep(ucontext_t *context);

/* Whether the program has given this thread a stack that has no room for a sample. */
bool signal_stack_is_too_small(void);
