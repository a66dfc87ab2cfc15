/* One-sided communication: windows, and transfers from their issue to their completion. */
#pragma once

#include <otf2/OTF2_Events.h>

#include "runtime/mpi/call.h"

#define ATOMIC(name) OTF2_RMA_ATOMIC_TYPE_##name

void window_created(struct call *call, MPI_Comm comm, MPI_Win handle);
void window_freeing(struct call *call, const MPI_Win *handle);
void window_freed(struct call *call);

void window_put(struct call *call, MPI_Win handle, int target, int count, MPI_Datatype type);
void window_get(struct call *call, MPI_Win handle, int target, int count, MPI_Datatype type);
void window_atomic(struct call *call, MPI_Win handle, int target, OTF2_RmaAtomicType operation,
                   uint64_t sent, uint64_t received);

/* A synchronising call has ended the transfers to `target`, or to all for MPI_ANY_SOURCE. */
void window_completed(struct call *call, MPI_Win handle, int target);
