/* Point-to-point messages, and the totals of who sent how much to whom. */
#pragma once

#include "runtime/mpi/call.h"
#include "runtime/mpi/comms.h"

void messages_init(void);

/* Notes what a call is about to wait for, in case the job is killed while it does. */
void await_message(struct call *call, MPI_Comm comm, int destination, int send_tag, int source,
                   int receive_tag);
ALWAYS_INLINE int32_t awaited_peer(int peer)
{
    return peer == MPI_PROC_NULL ? AWAITED_NONE : peer == MPI_ANY_SOURCE ? AWAITED_ANY : peer;
}

/* Field by field: a copy of the whole would load in wider words than were just stored, and stall.
 */
ALWAYS_INLINE void awaited_set(struct awaited *awaited, const struct comm *comm, int destination,
                               int send_tag, int source, int receive_tag)
{
    awaited->kind = BLOCKED_MESSAGE;
    awaited->comm = comm->record->id;
    awaited->source = awaited_peer(source);
    awaited->receive_tag = receive_tag == MPI_ANY_TAG ? AWAITED_ANY : receive_tag;
    awaited->destination = awaited_peer(destination);
    awaited->send_tag = send_tag;
}

void message_sent(struct call *call, MPI_Comm comm, int destination, int tag, int count,
                  MPI_Datatype type);
void message_received(struct call *call, MPI_Comm comm, const MPI_Status *status);

/* `message` is NULL unless the probe is a matching one. */
void message_probed(struct call *call, MPI_Comm comm, const MPI_Status *status,
                    const MPI_Message *message);

/* Sets call->comm to the communicator of a matched message, which the call then holds. */
void message_take(struct call *call, const MPI_Message *message);
void matched_received(struct call *call, const MPI_Status *status);

/*
 * Each counts one message, and returns whether the call is to write its event. The caller holds
 * mpi_lock.
 */
bool message_count_sent(struct call *call, const struct comm *comm, int destination, int tag,
                        uint64_t bytes);
bool message_count_received(struct call *call, const struct comm *comm, const MPI_Status *status);

/* For a message whose events are decided elsewhere. */
void message_add_received(struct call *call, const struct comm *comm, const MPI_Status *status);

/* Marks traffic that the trace will never show, so that none like it is paired. */
void message_hide(const struct comm *comm, int peer, int tag, bool is_send);
