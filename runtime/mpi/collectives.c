#include "runtime/mpi/collectives.h"

#include "runtime/mpi/comms.h"
#include "runtime/mpi/neighbours.h"
#include "runtime/mpi/requests.h"
#include "runtime/mpi/unrecorded.h"

enum { NOBODY = -1 };

void await_collective(struct call *call, MPI_Comm comm)
{
    call->comm = comm_known(comm);
    if (call->comm)
        call->thread->record->awaited = (struct awaited){
            .kind = BLOCKED_COLLECTIVE,
            .comm = call->comm->record->id,
            .instance = ++call->comm->record->collectives,
        };
}

static uint64_t block_bytes(const struct blocks *blocks, int index)
{
    return mpi_bytes(blocks->counts ? blocks->counts[index] : blocks->count,
                     blocks->types ? blocks->types[index] : blocks->type);
}

static uint64_t total_bytes(const struct blocks *blocks, int count, int left_out)
{
    if (!blocks->counts)
        return block_bytes(blocks, 0) * (count - (left_out != NOBODY));
    uint64_t total = 0;
    uint64_t items = 0;
    for (int index = 0; index < count; index++)
        if (index != left_out && blocks->types)
            total += block_bytes(blocks, index);
        else if (index != left_out)
            items += blocks->counts[index];
    return total + items * mpi_bytes(items > 0, blocks->type);
}

static struct comm *comm_of_call(struct call *call, MPI_Comm handle)
{
    if (UNLIKELY(!call->comm))
        call->comm = comm_of(handle);
    return call->comm && !call->comm->is_foreign ? call->comm : NULL;
}

static void finish(struct call *call, OTF2_CollectiveOp operation, uint32_t root, uint64_t sent,
                   uint64_t received)
{
    struct event end = {.kind = EVENT_COLLECTIVE_END,
                        .comm = call->comm->record->id,
                        .peer = root,
                        .operation = operation,
                        .bytes = sent,
                        .received = received};
    if (call->region && !call->is_recorded) {
        mpi_lock();
        unrecorded_add(EVENT_SKIPPED_COLLECTIVES, call->comm, 0, 0);
        mpi_unlock();
    }
    if (call->request) {
        collective_requested(call, call->comm, &end);
    } else if (call->is_recorded) {
        call_emit(call, AT_START, &(struct event){.kind = EVENT_COLLECTIVE_BEGIN});
        call_emit(call, AT_END, &end);
    }
}

void collective_barrier(struct call *call, MPI_Comm comm)
{
    if (comm_of_call(call, comm))
        finish(call, OP(BARRIER), OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void collective_rooted(struct call *call, OTF2_CollectiveOp operation, MPI_Comm comm, int root,
                       const struct blocks *all, const struct blocks *own, bool in_place)
{
    const struct comm *known = comm_of_call(call, comm);
    if (!known)
        return;
    bool is_inter = comm_is_inter(known);
    bool is_root = is_inter ? root == MPI_ROOT : root == known->rank;
    bool has_block = is_inter ? root >= 0 : !(is_root && in_place);
    uint64_t all_bytes =
        is_root ? total_bytes(all, comm_peer_count(known), has_block || is_inter ? NOBODY : root)
                : 0;
    uint64_t own_bytes = has_block ? block_bytes(own, 0) : 0;
    uint32_t recorded_root = root == MPI_ROOT        ? OTF2_COLLECTIVE_ROOT_SELF
                             : root == MPI_PROC_NULL ? OTF2_COLLECTIVE_ROOT_THIS_GROUP
                                                     : (uint32_t)root;
    if (operation == OP(BCAST) || operation == OP(SCATTER) || operation == OP(SCATTERV))
        finish(call, operation, recorded_root, all_bytes, own_bytes);
    else
        finish(call, operation, recorded_root, own_bytes, all_bytes);
}

void collective_exchange(struct call *call, OTF2_CollectiveOp operation, MPI_Comm comm,
                         const struct blocks *out, const struct blocks *in, bool in_place)
{
    const struct comm *known = comm_of_call(call, comm);
    if (!known)
        return;
    int peers = comm_peer_count(known);
    uint64_t received = total_bytes(in, peers, in_place ? known->rank : NOBODY);
    uint64_t sent = !in_place                     ? total_bytes(out, peers, NOBODY)
                    : operation == OP(ALLGATHERV) ? block_bytes(in, known->rank) * (peers - 1)
                                                  : received;
    finish(call, operation, OTF2_COLLECTIVE_ROOT_NONE, sent, received);
}

void collective_reduce_scatter(struct call *call, OTF2_CollectiveOp operation, MPI_Comm comm,
                               const struct blocks *blocks, bool in_place)
{
    const struct comm *known = comm_of_call(call, comm);
    if (known)
        finish(
            call, operation, OTF2_COLLECTIVE_ROOT_NONE,
            total_bytes(blocks, (int)known->group->record->size, in_place ? known->rank : NOBODY),
            block_bytes(blocks, known->rank) * (comm_peer_count(known) - in_place));
}

void collective_scan(struct call *call, OTF2_CollectiveOp operation, MPI_Comm comm,
                     const struct blocks *block, bool without_own)
{
    const struct comm *known = comm_of_call(call, comm);
    if (!known)
        return;
    uint64_t bytes = block_bytes(block, 0);
    finish(call, operation, OTF2_COLLECTIVE_ROOT_NONE,
           bytes * (comm_peer_count(known) - known->rank - without_own),
           bytes * (known->rank + 1 - without_own));
}

static uint64_t neighbour_bytes(const struct blocks *blocks, const int *ranks, int count)
{
    uint64_t total = 0;
    for (int index = 0; index < count; index++)
        if (ranks[index] != MPI_PROC_NULL)
            total += block_bytes(blocks, index);
    return total;
}

void collective_neighbours(struct call *call, OTF2_CollectiveOp operation, MPI_Comm comm,
                           const struct blocks *out, const struct blocks *in)
{
    struct comm *known = comm_of_call(call, comm);
    struct neighbours *neighbours = known ? neighbours_of(known) : NULL;
    if (!neighbours)
        return;
    if (call->is_recorded && !neighbours->is_reported) {
        for (int index = 0; index < neighbours->source_count; index++)
            if (neighbours->sources[index] != MPI_PROC_NULL)
                call_emit(call, AT_START,
                          &(struct event){.kind = EVENT_NEIGHBOUR,
                                          .comm = known->record->id,
                                          .peer = neighbours->sources[index]});
        neighbours->is_reported = true;
    }
    finish(call, operation, OTF2_COLLECTIVE_ROOT_NONE,
           neighbour_bytes(out, neighbours->destinations, neighbours->destination_count),
           neighbour_bytes(in, neighbours->sources, neighbours->source_count));
}
