/*
 * Communicators. Every member derives the same identity for one without a word to the others: from
 * its parent, its members, and the count of such creations so far.
 */
#pragma once

#include "runtime/mpi/groups.h"
#include "runtime/mpi/values.h"

struct comm {
    mpi_handle handle;
    struct comm_record *record;
    const struct group *group;
    const struct group *peers; /* the remote group of an inter-communicator, else `group` */
    int rank;
    bool is_foreign; /* some members are outside MPI_COMM_WORLD: its traffic is only counted */
    uint32_t users;  /* its handle, and the requests and messages that are open on it */
    uint64_t windows;
    uint64_t meetings; /* see meetings.h */
    uint32_t last_signature;
    struct neighbours *neighbours;
    bool has_reported_neighbours;
    struct comm *next_spare;
};

/* The caller of these two holds mpi_lock. */
void comms_init(int world_rank);
void comms_add_predefined(void);

/* Never asks MPI, so the handle may be invalid. NULL if the communicator is not known. */
struct comm *comm_known(mpi_handle handle);

/* For a handle that MPI has accepted. NULL only once recording has failed. */
struct comm *comm_of(mpi_handle handle);

void comm_created(mpi_handle parent, mpi_handle made, uint64_t tag);
void comm_duplicated(mpi_handle parent, mpi_handle made);
void comm_freed(struct comm *comm);

/* Unlike any tag of the program's. */
enum derivation { DERIVED_COLLECTIVE = -2, DERIVED_PARTITIONED = -3 };

/*
 * Persistent collectives and partitioned messages pair in the order in which they were made, and
 * may be started in any. So each gets a communicator of its own, which MPI does not know of: the
 * next of a series. It has no user yet. The caller of this and the next holds mpi_lock.
 */
struct comm *comm_derive(const struct comm *parent, enum derivation sort, uint64_t series);
void comm_release(struct comm *comm);

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->peers != comm->group;
}

static inline int comm_peer_count(const struct comm *comm)
{
    return (int)comm->peers->record->size;
}

static inline uint32_t comm_world_rank(const struct comm *comm, int peer)
{
    return group_rank(comm->peers->record, comm->peers->shared, peer);
}
