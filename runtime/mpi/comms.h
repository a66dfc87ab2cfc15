/*
 * Communicators. Every member derives the same identity for one without a word to the others: from
 * its parent, its members, and the count of such creations so far.
 */
#pragma once

#include "runtime/format/records.h"
#include "runtime/mpi/library.h"

struct group {
    const struct group_record *record;
    uint64_t hash;
};

struct comm {
    MPI_Comm handle;
    struct comm_record *record;
    const struct group *group;
    const struct group *peers; /* the remote group of an inter-communicator, else `group` */
    int rank;
    bool is_foreign; /* some members are outside MPI_COMM_WORLD: its traffic is only counted */
    uint32_t users;  /* its handle, and the requests and messages that are open on it */
    uint64_t windows;
    struct neighbours *neighbours;
    struct comm *next_spare;
};

void comms_init(void);

/* Never asks MPI, so the handle may be invalid. NULL if the communicator is not known. */
struct comm *comm_known(MPI_Comm handle);

/* For a handle that MPI has accepted. NULL only once recording has failed. */
struct comm *comm_of(MPI_Comm handle);

void comm_created(MPI_Comm parent, MPI_Comm made, int tag);
void comm_duplicated(MPI_Comm parent, MPI_Comm made);
void comm_freed(struct comm *comm);

/* The caller holds mpi_lock. */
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
    const struct group_record *group = comm->peers->record;
    return group->is_world ? (uint32_t)peer : group->members[peer];
}
