/* Decides which functions are so small and frequent that their hooks would distort the run. */
#pragma once

#include "runtime/core/thread.h"

/* Estimates what one recorded call costs here. */
void throttle_init(void);

/* One visit of the thread's innermost function took this long, with all that it called. */
void throttle_note_visit(struct thread *thread, uint64_t ticks);

/* For each recorded call of an MPI function that only asks, converts or makes a local object. */
void throttle_note_mpi_call(const struct thread *thread, struct region *function, uint64_t ticks);
