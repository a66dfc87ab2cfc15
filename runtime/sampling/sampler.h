/* Samples each thread's stack by its CPU time, and adds the time that it spends blocked. */
#pragma once

#include "runtime/core/thread.h"
#include "runtime/signals/loan.h"

/* These are for the shelter. */
void sampler_init(void);

/* Threads that were there before recording began are sampled from their next step on. */
void sampler_invite_threads(void);

/* Notes the threads that samples do not reach. */
void sampler_check_threads(void);

/* On the thread itself, while it is busy. */
void sampler_start(struct thread *thread);
void sampler_stop(struct thread *thread);

/* The CPU time that the thread has used; a timed call takes this first. */
uint64_t sampler_cpu_ns(void);

/* Adds a sleep that was called from this stack position. */
void sampler_add_sleep(struct thread *thread, uintptr_t position, uint64_t ns,
                       uint64_t cpu_ns_before);

/* Adds the I/O call for which the thread is busy. Quick ones are saved up, and unwound at times. */
void sampler_add_io(struct thread *thread, const struct region *region, uint64_t ticks);
