/*
 * Pausing and resuming the whole process. A paused thread still follows its calls, so that its
 * call paths are right afterwards, but nothing of them is kept.
 */
#pragma once

#include <stdbool.h>

#include "runtime/core/thread.h"

/* Recording is paused while any of these holds. */
enum pause_reason { PAUSED_BY_PROGRAM = 1 << 0, PAUSED_BEFORE_WINDOW = 1 << 1 };

void recording_pause(enum pause_reason reason, bool paused, uint64_t now);
bool recording_is_paused(void);

/* In the shelter: brings a thread in line with the process. */
void recording_follow(struct thread *thread);

/* Marks the end of MPI_Init and the start of MPI_Finalize. */
void recording_set_parallel(bool is_parallel, uint64_t now);
