/*
 * The streams whose calls go into a graph, and do nothing now. A capture spreads to each stream
 * that waits for an event of a captured one.
 */
#pragma once

#include "runtime/gpu/vendor.h"

/* Follows a call. Returns whether it was captured, or begins or ends a capture. */
bool gpu_captures_follow(const struct gpu_function *function, const struct gpu_outcome *outcome);
