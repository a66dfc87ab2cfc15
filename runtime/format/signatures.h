/*
 * A collective's signature: what all members must agree on, in one word. That is the operation, its
 * form and its root. No signature is 0.
 */
#pragma once

#include <stdint.h>

/* Names are only ever added, at the end. */
#define COLLECTIVES(X)            \
    X(Barrier)                    \
    X(Bcast)                      \
    X(Scatter)                    \
    X(Scatterv)                   \
    X(Gather)                     \
    X(Gatherv)                    \
    X(Reduce)                     \
    X(Allreduce)                  \
    X(Allgather)                  \
    X(Allgatherv)                 \
    X(Alltoall)                   \
    X(Alltoallv)                  \
    X(Alltoallw)                  \
    X(Reduce_scatter)             \
    X(Reduce_scatter_block)       \
    X(Scan)                       \
    X(Exscan)                     \
    X(Neighbor_allgather)         \
    X(Neighbor_allgatherv)        \
    X(Neighbor_alltoall)          \
    X(Neighbor_alltoallv)         \
    X(Neighbor_alltoallw)         \
    X(Comm_dup)                   \
    X(Comm_dup_with_info)         \
    X(Comm_idup)                  \
    X(Comm_idup_with_info)        \
    X(Comm_create)                \
    X(Comm_split)                 \
    X(Comm_split_type)            \
    X(Cart_create)                \
    X(Cart_sub)                   \
    X(Graph_create)               \
    X(Dist_graph_create)          \
    X(Dist_graph_create_adjacent) \
    X(Intercomm_create)           \
    X(Intercomm_merge)            \
    X(Win_create)                 \
    X(Win_allocate)               \
    X(Win_allocate_shared)        \
    X(Win_create_dynamic)         \
    X(File_open)

enum collective {
    COLLECTIVE_UNKNOWN,
#define X(name) COLLECTIVE_##name,
    COLLECTIVES(X)
#undef X
        COLLECTIVE_COUNT
};

enum collective_form { COLLECTIVE_BLOCKING, COLLECTIVE_NONBLOCKING, COLLECTIVE_PERSISTENT };

enum { SIGNATURE_FORM_SHIFT = 6, SIGNATURE_ROOT_SHIFT = 8, NO_ROOT = -1 };

_Static_assert(COLLECTIVE_COUNT <= 1 << SIGNATURE_FORM_SHIFT, "an operation must fit its bits");

/* The root is a rank within the communicator, or negative. */
static inline uint32_t signature_of(enum collective operation, enum collective_form form, int root)
{
    return operation | form << SIGNATURE_FORM_SHIFT |
           (root < 0 ? 0 : (uint32_t)root + 1) << SIGNATURE_ROOT_SHIFT;
}

static inline enum collective signature_operation(uint32_t signature)
{
    return signature & ((1 << SIGNATURE_FORM_SHIFT) - 1);
}

static inline enum collective_form signature_form(uint32_t signature)
{
    return (signature & ((1 << SIGNATURE_ROOT_SHIFT) - 1)) >> SIGNATURE_FORM_SHIFT;
}

static inline int signature_root(uint32_t signature)
{
    return (int)(signature >> SIGNATURE_ROOT_SHIFT) - 1;
}
