/* One-sided communication: windows, their synchronisation, and transfers from issue to end. */
#pragma once

#include <otf2/OTF2_Events.h>

#include "runtime/mpi/call.h"
#include "runtime/mpi/epochs.h"

#define ATOMIC(name) OTF2_RMA_ATOMIC_TYPE_##name

void window_created(struct call *call, mpi_handle comm, mpi_handle handle);
void window_freeing(struct call *call, const void *handle);
void window_freed(struct call *call);

void window_put(struct call *call, mpi_handle handle, int target, int64_t count, mpi_handle type);
void window_get(struct call *call, mpi_handle handle, int target, int64_t count, mpi_handle type);
void window_atomic(struct call *call, mpi_handle handle, int target, OTF2_RmaAtomicType operation,
                   uint64_t sent, uint64_t received);

void window_fenced(struct call *call, mpi_handle handle);
void window_epoch_opened(struct call *call, mpi_handle handle, enum epoch_step step,
                         mpi_handle group);
void window_epoch_closed(struct call *call, mpi_handle handle, enum epoch_step step);

/* In these two, a `target` of PEER_ANY stands for all. */
void window_locked(struct call *call, mpi_handle handle, int target, bool is_exclusive);

/* An unlock or a flush, as `kind` tells, has ended the transfers to `target`. */
void window_completed(struct call *call, mpi_handle handle, int target, enum event_kind kind);
