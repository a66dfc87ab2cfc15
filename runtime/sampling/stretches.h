/*
 * Without hooks, the time from one call to the next is a stretch, which the analyzer shares out by
 * its samples. Most are too short to have any, so those of one call path and of like length are
 * pooled. The length keeps a rare, long stretch apart from the usual ones after the same call,
 * and periods of the run keep its phases apart.
 */
#pragma once

#include "runtime/core/thread.h"

/* Whether the time that the thread spends at present goes to the functions that its samples show.
 */
bool stretches_are_shared_out(const struct thread *thread);

/* In the shelter, or in a sample: the stack stood for this much of the stretch at hand. */
void stretches_add_sample(struct thread *thread, const struct sample_record *sample, uint64_t ns);

/* For a busy thread that is sampled, before its time moves on. */
void stretches_end(struct thread *thread, uint64_t now);
