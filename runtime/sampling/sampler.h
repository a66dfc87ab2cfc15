/* Samples each thread's stack by its CPU time, and adds the time that it spends blocked. */
#pragma once

#include <signal.h>

#include "runtime/core/thread.h"

/* Ignored by default, and never queued: it can do no harm if it is blocked, or outlives the
 * handler. */
#define SAMPLE_SIGNAL SIGURG

extern bool sampler_is_on;

void sampler_init(void);

/* Stops if the program has taken the signal for itself. */
void sampler_check_handler(void);

/* On the thread itself, while it is busy. */
void sampler_start(struct thread *thread);
void sampler_stop(struct thread *thread);

/* The CPU time that the thread has used; a timed call takes this first. */
uint64_t sampler_cpu_ns(void);

/* Adds a sleep that was called from this stack position. */
void sampler_add_sleep(struct thread *thread, uintptr_t position, uint64_t ns,
                       uint64_t cpu_ns_before);

/* Adds the thread's last call out, which was I/O. Quick calls are saved up, and unwound now and
 * then. */
void sampler_add_io(struct thread *thread, const struct region *region, uint64_t ticks);
