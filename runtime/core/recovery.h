/*
 * A signal handler may leave by a jump, an exception or cancellation, and so abandon a hook or a
 * wrapper at any instruction. The thread then still looks busy. This sets it right.
 */
#pragma once

#include "runtime/core/thread.h"

/* The program is known to go on at this position. Frees the thread if it was busy below it. */
void recovery_land(struct thread *thread, uintptr_t position);

/* The same for a thread that turns up at a position unannounced, perhaps on another stack. */
void recovery_suspect(struct thread *thread, uintptr_t position);
