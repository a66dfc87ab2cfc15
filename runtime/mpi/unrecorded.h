/*
 * What MPI does while recording is paused. Messages pair first in, first out, so the analyzer must
 * learn how many it did not see on each channel. They are counted here, and reported before the
 * next recorded call.
 */
#pragma once

#include "runtime/mpi/call.h"
#include "runtime/mpi/comms.h"

extern bool unrecorded_is_pending;

/*
 * Counts one on a channel. Returns false if there are too many channels to keep count of. The
 * caller of this and the next holds mpi_lock.
 */
bool unrecorded_add(enum event_kind kind, const struct comm *comm, int peer, int tag);

/* Keeps the end of a recorded request, which fell into the pause. */
void unrecorded_defer(enum event_kind kind, const uint32_t *fields);

void unrecorded_report(struct call *call);
