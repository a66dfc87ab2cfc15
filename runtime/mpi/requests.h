/*
 * Requests, from the call that makes one to the call that completes it. The end of a request has
 * an event exactly if its start has one.
 */
#pragma once

#include "runtime/mpi/call.h"
#include "runtime/mpi/comms.h"

void send_requested(struct call *call, MPI_Comm comm, int destination, int tag, int count,
                    MPI_Datatype type, bool is_persistent);
void receive_requested(struct call *call, MPI_Comm comm, int source, int tag, bool is_persistent);
void matched_requested(struct call *call);

/* `end` is the event that its completion will write. */
void collective_requested(struct call *call, struct comm *comm, const struct event *end);

/* For requests that the call holds. */
void requests_started(struct call *call);

/* Copies the handles, which completion overwrites, and makes room for their statuses. */
void requests_hold(struct call *call, int count, MPI_Request *handles, bool blocks);

void requests_completed_one(struct call *call, int index, const MPI_Status *status);

/* `indices` is NULL if all were completed. */
void requests_completed(struct call *call, const int *count, const int *indices,
                        const MPI_Status *statuses);
void request_freed(struct call *call);

/* Writes the start of each open receive that was posted in a pause. The caller holds mpi_lock. */
void requests_report_open_receives(struct call *call);
