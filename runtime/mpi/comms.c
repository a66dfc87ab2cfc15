#include "runtime/mpi/comms.h"

#include <string.h>

#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"

static struct table by_handle;
static struct table groups;    /* by the hash of their members */
static struct table creations; /* how often each parent has had a child with these members */
static struct comm *spare_comms;
static uint32_t comm_count;
static const struct group *world_group;
static MPI_Group world_handle;

static const struct group *intern_group(const int *members, uint32_t size)
{
    bool is_world = size == mpi.world_size;
    uint64_t hash = size;
    for (uint32_t index = 0; index < size; index++) {
        int member = members ? members[index] : (int)index;
        is_world &= member == (int)index;
        hash = hash_mix(hash, member);
    }
    struct group *group = table_get(&groups, hash);
    if (group)
        return group;
    size_t listed = is_world ? 0 : size;
    struct group_record *record = state_reserve(sizeof *record + listed * sizeof(uint32_t), 1);
    group = memory_take(sizeof *group);
    if (!record || !group || !table_set(&groups, hash, group))
        return NULL;
    record->id = groups.count - 1;
    record->size = size;
    record->is_world = is_world;
    for (size_t index = 0; members && index < listed; index++)
        record->members[index] = members[index] < 0 ? NO_ID : (uint32_t)members[index];
    state_publish(record, RECORD_GROUP);
    *group = (struct group){record, hash};
    return group;
}

static const struct group *read_group(MPI_Comm comm, bool remote)
{
    MPI_Group handle;
    int size;
    (remote ? REAL_MPI(Comm_remote_group) : REAL_MPI(Comm_group))(comm, &handle);
    REAL_MPI(Group_size)(handle, &size);
    size_t bytes = 2 * sizeof(int) * size;
    int *ranks = pages_create(bytes);
    const struct group *group = NULL;
    if (ranks) {
        for (int rank = 0; rank < size; rank++)
            ranks[rank] = rank;
        REAL_MPI(Group_translate_ranks)(handle, size, ranks, world_handle, ranks + size);
        group = intern_group(ranks + size, size);
    }
    pages_destroy(ranks, bytes);
    REAL_MPI(Group_free)(&handle);
    return group;
}

static bool has_outsiders(const struct group *group)
{
    for (uint32_t index = 0; !group->record->is_world && index < group->record->size; index++)
        if (group->record->members[index] == NO_ID)
            return true;
    return false;
}

static struct comm *take_comm(void)
{
    struct comm *comm = spare_comms;
    if (comm) {
        spare_comms = comm->next_spare;
        return comm;
    }
    comm = memory_take(sizeof *comm);
    if (!comm || !(comm->record = state_reserve(sizeof *comm->record, 1)))
        return NULL;
    comm->record->id = comm_count++;
    return comm;
}

/* `model` gives the handle, the groups and the rank. */
static struct comm *add(const struct comm *model, const struct comm *parent, uint64_t identity)
{
    struct comm *comm = model->group && model->peers ? take_comm() : NULL;
    if (!comm || !table_set(&by_handle, (uintptr_t)model->handle, comm))
        return NULL;
    struct comm_record *record = comm->record;
    *comm = (struct comm){.handle = model->handle,
                          .record = record,
                          .group = model->group,
                          .peers = model->peers,
                          .rank = model->rank,
                          .is_foreign = has_outsiders(model->group) || has_outsiders(model->peers),
                          .users = 1};
    record->parent = parent && parent->record->id < record->id ? parent->record->id : NO_ID;
    record->group = comm->group->record->id;
    record->remote_group = comm_is_inter(comm) ? comm->peers->record->id : NO_ID;
    record->identity = identity;
    record->collectives = 0;
    state_publish(record, RECORD_COMM);
    return comm;
}

static struct comm *add_child(const struct comm *model, const struct comm *parent, int tag)
{
    if (!model->group || !model->peers)
        return NULL;
    /* A sum, since the two sides of an inter-communicator see its groups the other way round. */
    uint64_t members = model->group->hash + model->peers->hash;
    uint64_t family = hash_mix(hash_mix(parent ? parent->record->identity : 0, members), tag);
    return add(model, parent, hash_mix(family, table_increment(&creations, family)));
}

static struct comm describe(MPI_Comm handle)
{
    struct comm model = {.handle = handle, .group = read_group(handle, false)};
    int is_inter;
    REAL_MPI(Comm_test_inter)(handle, &is_inter);
    REAL_MPI(Comm_rank)(handle, &model.rank);
    model.peers = is_inter ? read_group(handle, true) : model.group;
    return model;
}

void comms_init(void)
{
    REAL_MPI(Comm_group)(mpi.world, &world_handle);
    world_group = intern_group(NULL, mpi.world_size);
    struct comm world = {.handle = mpi.world, .group = world_group, .peers = world_group};
    REAL_MPI(Comm_rank)(mpi.world, &world.rank);
    add(&world, NULL, IDENTITY_WORLD);
    const struct group *own = intern_group(&world.rank, 1);
    add(&(struct comm){.handle = mpi.self, .group = own, .peers = own}, NULL, IDENTITY_SELF);
}

struct comm *comm_known(MPI_Comm handle)
{
    mpi_lock();
    struct comm *comm = table_get(&by_handle, (uintptr_t)handle);
    mpi_unlock();
    return comm;
}

struct comm *comm_of(MPI_Comm handle)
{
    struct comm *comm = comm_known(handle);
    if (LIKELY(comm) || handle == mpi.comm_null || !world_group)
        return comm;
    /* It was made out of sight, such as by MPI_Comm_spawn or inside a callback. */
    comm_created(mpi.comm_null, handle, 0);
    return comm_known(handle);
}

RARE void comm_created(MPI_Comm parent, MPI_Comm made, int tag)
{
    if (made == mpi.comm_null || !world_group)
        return;
    const struct comm *known_parent = comm_of(parent);
    mpi_lock();
    struct comm model = describe(made);
    add_child(&model, known_parent, tag);
    mpi_unlock();
}

/* Asks MPI nothing: after MPI_Comm_idup the new communicator may not be used yet. */
void comm_duplicated(MPI_Comm parent, MPI_Comm made)
{
    const struct comm *original = comm_of(parent);
    if (!original)
        return;
    mpi_lock();
    struct comm model = *original;
    model.handle = made;
    add_child(&model, original, 0);
    mpi_unlock();
}

void comm_release(struct comm *comm)
{
    /* No event refers to it in a profile, whose space must not grow with the length of the run. */
    if (--comm->users == 0 && process.settings.mode == MODE_PROFILE) {
        comm->next_spare = spare_comms;
        spare_comms = comm;
    }
}

void comm_freed(struct comm *comm)
{
    if (!comm)
        return;
    mpi_lock();
    /* Another thread may have been given the same handle for a new communicator by now. */
    if (table_get(&by_handle, (uintptr_t)comm->handle) == comm)
        table_remove(&by_handle, (uintptr_t)comm->handle);
    comm_release(comm);
    mpi_unlock();
}
