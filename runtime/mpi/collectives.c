#include "runtime/mpi/collectives.h"

#include "runtime/mpi/comms.h"
#include "runtime/mpi/neighbours.h"
#include "runtime/mpi/requests.h"
#include "runtime/mpi/unrecorded.h"

enum { NOBODY = -1 };

void await_collective(struct call *call, mpi_handle comm, enum collective operation, int root)
{
    struct comm *known = call->comm = comm_known(comm);
    if (!known)
        return;
    enum collective_form form = !call->request        ? COLLECTIVE_BLOCKING
                                : call->is_persistent ? COLLECTIVE_PERSISTENT
                                                      : COLLECTIVE_NONBLOCKING;
    /* The two sides of an inter-communicator name the root differently. */
    uint32_t signature = signature_of(operation, form, comm_is_inter(known) ? NO_ROOT : root);
    uint64_t instance = ++known->record->collectives;
    call->thread->record->awaited = (struct awaited){
        .kind = BLOCKED_COLLECTIVE,
        .comm = known->record->id,
        .source = AWAITED_MEMBERS,
        .signature = signature,
        .previous_signature = known->last_signature,
        .low_instance = (uint32_t)instance,
        .instance = instance,
    };
    known->last_signature = signature;
}

static int64_t block_count(const struct blocks *blocks, int index)
{
    return !blocks->counts            ? blocks->count
           : blocks->has_large_counts ? ((const int64_t *)blocks->counts)[index]
                                      : ((const int *)blocks->counts)[index];
}

static uint64_t block_bytes(const struct blocks *blocks, int index)
{
    return mpi_bytes(block_count(blocks, index),
                     blocks->types ? mpi_handle_at(blocks->types, index) : blocks->type);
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
            items += block_count(blocks, index);
    return total + items * mpi_bytes(items > 0, blocks->type);
}

static struct comm *traced_comm(struct call *call, mpi_handle handle)
{
    if (UNLIKELY(!call->comm))
        call->comm = comm_of(handle);
    return call->comm && !call->comm->is_foreign ? call->comm : NULL;
}

/* `neighbours` is NULL unless it is a neighbourhood collective. */
static void finish_among(struct call *call, const struct neighbours *neighbours,
                         OTF2_CollectiveOp operation, uint32_t root, uint64_t sent,
                         uint64_t received)
{
    struct event end = {.kind = EVENT_COLLECTIVE_END,
                        .comm = call->comm->record->id,
                        .peer = root,
                        .operation = operation,
                        .bytes = sent,
                        .received = received};
    if (call->request) {
        collective_requested(call, &end, neighbours);
    } else if (call->region && !call->is_recorded) {
        mpi_lock();
        unrecorded_add(EVENT_SKIPPED_COLLECTIVES, call->comm, 0, 0);
        mpi_unlock();
    } else if (call->is_recorded) {
        neighbours_report(call, call->comm, neighbours);
        call_emit(call, AT_START, &(struct event){.kind = EVENT_COLLECTIVE_BEGIN});
        call_emit(call, AT_END, &end);
    }
}

static void finish(struct call *call, OTF2_CollectiveOp operation, uint32_t root, uint64_t sent,
                   uint64_t received)
{
    finish_among(call, NULL, operation, root, sent, received);
}

void collective_barrier(struct call *call, mpi_handle comm)
{
    if (traced_comm(call, comm))
        finish(call, OP(BARRIER), OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void collective_rooted(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm, int root,
                       const struct blocks *all, const struct blocks *own, bool in_place)
{
    const struct comm *known = traced_comm(call, comm);
    if (!known)
        return;
    bool is_inter = comm_is_inter(known);
    bool is_root = is_inter ? root == PEER_ROOT : root == known->rank;
    bool has_block = is_inter ? root >= 0 : !(is_root && in_place);
    uint64_t all_bytes =
        is_root ? total_bytes(all, comm_peer_count(known), has_block || is_inter ? NOBODY : root)
                : 0;
    uint64_t own_bytes = has_block ? block_bytes(own, 0) : 0;
    uint32_t recorded_root = root == PEER_ROOT   ? OTF2_COLLECTIVE_ROOT_SELF
                             : root == PEER_NONE ? OTF2_COLLECTIVE_ROOT_THIS_GROUP
                                                 : (uint32_t)root;
    if (operation == OP(BCAST) || operation == OP(SCATTER) || operation == OP(SCATTERV))
        finish(call, operation, recorded_root, all_bytes, own_bytes);
    else
        finish(call, operation, recorded_root, own_bytes, all_bytes);
}

void collective_exchange(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm,
                         const struct blocks *out, const struct blocks *in, bool in_place)
{
    const struct comm *known = traced_comm(call, comm);
    if (!known)
        return;
    int peers = comm_peer_count(known);
    uint64_t received = total_bytes(in, peers, in_place ? known->rank : NOBODY);
    uint64_t sent = !in_place                     ? total_bytes(out, peers, NOBODY)
                    : operation == OP(ALLGATHERV) ? block_bytes(in, known->rank) * (peers - 1)
                                                  : received;
    finish(call, operation, OTF2_COLLECTIVE_ROOT_NONE, sent, received);
}

void collective_reduce_scatter(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm,
                               const struct blocks *blocks, bool in_place)
{
    const struct comm *known = traced_comm(call, comm);
    if (known)
        finish(
            call, operation, OTF2_COLLECTIVE_ROOT_NONE,
            total_bytes(blocks, (int)known->group->record->size, in_place ? known->rank : NOBODY),
            block_bytes(blocks, known->rank) * (comm_peer_count(known) - in_place));
}

void collective_scan(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm,
                     const struct blocks *block, bool without_own)
{
    const struct comm *known = traced_comm(call, comm);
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
        if (ranks[index] >= 0)
            total += block_bytes(blocks, index);
    return total;
}

void collective_neighbours(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm,
                           const struct blocks *out, const struct blocks *in)
{
    struct comm *known = traced_comm(call, comm);
    const struct neighbours *neighbours = known ? neighbours_of(known) : NULL;
    if (!neighbours)
        return;
    finish_among(call, neighbours, operation, OTF2_COLLECTIVE_ROOT_NONE,
                 neighbour_bytes(out, neighbours->destinations, neighbours->destination_count),
                 neighbour_bytes(in, neighbours->sources, neighbours->source_count));
}
