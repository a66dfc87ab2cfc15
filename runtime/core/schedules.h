/*
 * Each thread's CPU time, and the time for which it was ready to run and had no core. The kernel is
 * asked only where the counted time begins and ends. All but the last are for the shelter. See
 * struct work_watch for the part of that time which lies outside MPI.
 */
#pragma once

#include "runtime/core/thread.h"

/* On the thread itself. */
void schedules_thread_start(struct thread *thread);
void schedules_thread_stop(struct thread *thread);

/* For all threads. Time counts from the start. */
void schedules_set_counting(bool counts);

/* Drops what was counted so far. */
void schedules_restart(void);

/* On the thread itself, and in no shelter: now and then times its core. */
void schedules_note_speed(struct thread *thread, uint64_t now);
