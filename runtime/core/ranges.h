/*
 * A range is a region of the program's own that lasts until it is ended, as those of NVTX, Kokkos
 * and Score-P do. It may outlive the function that began it, and cross functions and other ranges,
 * which a stack cannot show. So when a frame ends below others that go on, those are left with it
 * and entered again, as no new visits. Every region's time and visits stay exact.
 */
#pragma once

#include "runtime/core/thread.h"

/* A range's frame has this bit in its token, which no hook's has. */
#define RANGE_TOKEN ((uintptr_t)1 << 63)

/* Regions that are never ended would pile up. Past this many in a row, one replaces the last. */
enum { MOST_UNENDED = 128 };

/* The lowest of the program's own regions on top of the stack, if there are that many; or NULL. */
const struct frame *ranges_pile(const struct thread *thread);

/* As stack_unwind_to, but the ranges above `frame` go on. */
void ranges_unwind_to(struct thread *thread, const struct frame *frame, uint64_t now);

/* Ends the innermost range with this token. Returns false if none is open. */
bool ranges_end(struct thread *thread, uintptr_t token, uint64_t now);

/* Has a thread, which may be another, end one as of `now` at its next event. */
void ranges_post_end(struct thread *owner, uintptr_t token, uint64_t now);

/* For ATTENTION_RANGES. */
void ranges_follow(struct thread *thread);
