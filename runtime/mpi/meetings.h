/*
 * Meetings: the collective calls that make or free a communicator or a window, and those on a file.
 * Each carries its number, which all members count alike whether or not they record the call.
 */
#pragma once

#include "runtime/mpi/call.h"
#include "runtime/mpi/comms.h"

/* The meetings on a file or a window, which need not keep their order with the communicator's. */
struct series {
    uint32_t comm; /* NO_ID if they are not recorded */
    uint32_t id;
    uint64_t count;
};

/* The communicator may be NULL. Returns the series of what the meeting has made. */
struct series meeting_among(struct call *call, struct comm *comm);

/* For a handle that MPI has accepted, or made. */
static inline struct series meeting_on(struct call *call, mpi_handle comm)
{
    return meeting_among(call, comm_of(comm));
}

void meeting_in(struct call *call, struct series *series);
