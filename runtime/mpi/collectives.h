/*
 * Collectives, blocking or not, and their byte counts. Each function reads only the arguments that
 * count on this rank: the others may be null or stale.
 */
#pragma once

#include <otf2/OTF2_Events.h>

#include "runtime/format/signatures.h"
#include "runtime/mpi/call.h"

/* The data for, or from, each rank. */
struct blocks {
    int64_t count;
    const void *counts;
    bool has_large_counts;
    mpi_handle type;
    const void *types;
};

/* A wrapper says whether it IS_LARGE. */
#define SAME(count_, type_) (&(struct blocks){.count = (count_), .type = (type_)})
#define EACH(counts_, type_) (&(struct blocks){0, counts_, IS_LARGE, .type = (type_)})
#define TYPED(counts_, types_) (&(struct blocks){0, counts_, IS_LARGE, .types = (types_)})
#define OP(name) OTF2_COLLECTIVE_OP_##name

/* Notes that the rank enters a collective, in case the job is killed while it waits there. */
void await_collective(struct call *call, mpi_handle comm, enum collective operation, int root);

void collective_barrier(struct call *call, mpi_handle comm);

/* `all` is the root's side, `own` every rank's. */
void collective_rooted(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm, int root,
                       const struct blocks *all, const struct blocks *own, bool in_place);
void collective_exchange(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm,
                         const struct blocks *out, const struct blocks *in, bool in_place);
void collective_reduce_scatter(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm,
                               const struct blocks *blocks, bool in_place);
void collective_scan(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm,
                     const struct blocks *block, bool without_own);
void collective_neighbours(struct call *call, OTF2_CollectiveOp operation, mpi_handle comm,
                           const struct blocks *out, const struct blocks *in);
