/*
 * The shelter, in which all rare work is done: a stack of the runtime's own, with signals and
 * cancellation blocked, and errno and the vector registers kept. So such work needs nothing of the
 * program's stack, cannot be left by a jump, and meets no sample. It costs two system calls.
 *
 * All other code must use little stack, and survive being abandoned at any instruction. On the way
 * from a function hook it must not call libc, which uses vector registers.
 */
#pragma once

#include <signal.h>

#include "runtime/system/sys.h"

/* All but those that an instruction raises, which the kernel answers with death if blocked. */
#define SHELTER_SIGNALS                                                                    \
    ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | \
      SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))

void shelter_call(void);

/* Calls the function in the shelter. Its arguments and its result must fit into registers. */
#define SHELTERED(function, ...)                                                      \
    ({                                                                                \
        __typeof__(&(function)) door = (__typeof__(&(function)))(void *)shelter_call; \
        __asm__("" : "+r"(door));                                                     \
        __builtin_call_with_static_chain(door(__VA_ARGS__), (void *)(function));      \
    })

/* In the shelter: the signal mask that the thread gets back when it leaves. */
uint64_t *shelter_outer_mask(void);
