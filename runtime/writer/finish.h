/*
 * Finishing an experiment. At exit each rank writes its own part, and the last merges them. The
 * same steps complete a killed job's experiment when a command first opens it. Each step can be
 * interrupted and done again, and raw files go only once what replaces them is in place.
 */
#pragma once

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

/* `identity` is a descriptor that holds the rank's lock. */
bool finish_rank(const char *experiment, uint32_t rank, int identity, GError **error);

/*
 * Makes an experiment readable. If its job still runs, or it cannot be written to, it is left
 * alone and `snapshot` is set to a temporary one, for temporary_remove. What the user should
 * know goes to `notes`.
 */
bool finish_for_reading(const char *experiment, char **snapshot, GPtrArray *notes, GError **error);
