/*
 * The rank's trace buffer: a mapped file of chunks, which threads fill one at a time. When
 * WAITLINE_MEMORY is used up, the full chunks are flushed to the spill file and used again.
 */
#pragma once

#include <stdbool.h>

#include "runtime/format/events.h"

void buffer_init(void);

/* What keeps a thread from its program for longer than an event does. */
enum stall_kind { STALL_NONE, STALL_GROWTH, STALL_FLUSH, STALL_KINDS };

/*
 * In the shelter: takes a full chunk, or NULL, and returns a zeroed one; NULL once the trace has
 * ended. `stall` tells what the caller had to do for it, or to wait for.
 */
struct chunk *buffer_exchange(struct chunk *full, enum stall_kind *stall);
