/*
 * OpenMP's locks and critical sections. A lock is known by an address, and its acquisitions are
 * counted, so that other tools can put them in order.
 */
#pragma once

#include "runtime/core/thread.h"

/* These two write the event at the thread's present time. */
void lock_note_acquired(struct thread *thread, uintptr_t lock);
void lock_note_released(struct thread *thread, uintptr_t lock);

/* The thread has entered the construct, and now has its lock. */
void critical_acquired(uintptr_t lock);

/* Also leaves the construct. */
void critical_released(uintptr_t lock);

/* In the shelter: records the lock routines' calls from the objects that are loaded by now. */
void lock_routines_watch(void);
