/* Decides which functions are so small and frequent that their hooks would distort the run. */
#pragma once

#include "runtime/core/thread.h"

/* Estimates what one recorded call costs here. */
void throttle_init(void);

/* One visit of the thread's innermost function took this long, with all that it called. */
void throttle_note_visit(struct thread *thread, uint64_t ticks);
