/*
 * Groups of world ranks. Each is recorded once by a rank, and a large irregular one once by a job.
 */
#pragma once

#include "runtime/format/groups.h"
#include "runtime/support/mpi_abi.h"

struct group {
    const struct group_record *record;
    const uint32_t *shared; /* the members, if the record has only their key */
    uint64_t hash;
    bool has_outsiders;
};

/*
 * The caller holds mpi_lock. A negative member is outside the world; with no members, the group is
 * the world. NULL once recording has failed.
 */
const struct group *group_intern(int *members, uint32_t size);

/* The same, for one of MPI's groups. Also NULL while MPI has no world to compare it with. */
const struct group *group_of(mpi_handle handle);
