/*
 * The rank's trace buffer: a mapped file of chunks, which threads fill one at a time. When
 * WAITLINE_MEMORY is used up, the full chunks are flushed to the spill file and used again.
 */
#pragma once

#include <stdbool.h>

#include "runtime/format/events.h"

void buffer_init(void);

/*
 * Takes a full chunk, or NULL, and returns a zeroed one; NULL once the trace has ended.
 * `flushed` tells whether the caller had to flush, or to wait for another thread that did.
 */
struct chunk *buffer_exchange(struct chunk *full, bool *flushed);
