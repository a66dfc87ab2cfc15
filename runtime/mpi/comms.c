#include "runtime/mpi/comms.h"

#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"

static struct table by_handle;
static struct table creations; /* how often each parent has had a child with these members */
static struct comm *spare_comms;
static uint32_t comm_count;
static const struct group *world_group;
static int world_rank;

static const struct group *read_group(mpi_handle comm, bool remote)
{
    mpi_handle handle = 0;
    if (remote)
        CALL_MPI(Comm_remote_group, comm, &handle);
    else
        CALL_MPI(Comm_group, comm, &handle);
    const struct group *group = group_of(handle);
    CALL_MPI(Group_free, &handle);
    return group;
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
static struct comm *make(const struct comm *model, const struct comm *parent, uint64_t identity)
{
    struct comm *comm = model->group && model->peers ? take_comm() : NULL;
    if (!comm)
        return NULL;
    struct comm_record *record = comm->record;
    *comm = (struct comm){.handle = model->handle,
                          .record = record,
                          .group = model->group,
                          .peers = model->peers,
                          .rank = model->rank,
                          .is_foreign = model->group->has_outsiders || model->peers->has_outsiders};
    record->parent = parent && parent->record->id < record->id ? parent->record->id : NO_ID;
    record->group = comm->group->record->id;
    record->remote_group = comm_is_inter(comm) ? comm->peers->record->id : NO_ID;
    record->identity = identity;
    record->collectives = 0;
    state_publish(record, RECORD_COMM);
    return comm;
}

static void add(const struct comm *model, const struct comm *parent, uint64_t identity)
{
    struct comm *comm = make(model, parent, identity);
    if (comm)
        comm->users = table_set(&by_handle, model->handle, comm);
}

static uint64_t family_of(const struct comm *model, const struct comm *parent, uint64_t tag)
{
    /* A sum, since the two sides of an inter-communicator see its groups the other way round. */
    uint64_t members = model->group->hash + model->peers->hash;
    return hash_mix(hash_mix(parent ? parent->record->identity : 0, members), tag);
}

static void add_child(const struct comm *model, const struct comm *parent, uint64_t tag)
{
    if (!model->group || !model->peers)
        return;
    uint64_t family = family_of(model, parent, tag);
    add(model, parent, hash_mix(family, table_increment(&creations, family)));
}

static struct comm describe(mpi_handle handle)
{
    struct comm model = {.handle = handle, .group = read_group(handle, false)};
    int is_inter;
    CALL_MPI(Comm_test_inter, handle, &is_inter);
    CALL_MPI(Comm_rank, handle, &model.rank);
    model.peers = is_inter ? read_group(handle, true) : model.group;
    return model;
}

void comms_init(int rank)
{
    world_rank = rank;
    world_group = group_intern(NULL, mpi.world_size);
}

void comms_add_predefined(void)
{
    add(&(struct comm){.handle = mpi.abi.world,
                       .group = world_group,
                       .peers = world_group,
                       .rank = world_rank},
        NULL, IDENTITY_WORLD);
    const struct group *own = group_intern(&world_rank, 1);
    add(&(struct comm){.handle = mpi.abi.self, .group = own, .peers = own}, NULL, IDENTITY_SELF);
}

struct comm *comm_known(mpi_handle handle)
{
    mpi_lock();
    struct comm *comm = table_get(&by_handle, handle);
    mpi_unlock();
    return comm;
}

struct comm *comm_of(mpi_handle handle)
{
    struct comm *comm = comm_known(handle);
    if (LIKELY(comm) || handle == mpi.abi.comm_null || !world_group)
        return comm;
    /* It was made out of sight, such as by MPI_Comm_spawn or inside a callback. */
    comm_created(mpi.abi.comm_null, handle, 0);
    return comm_known(handle);
}

RARE void comm_created(mpi_handle parent, mpi_handle made, uint64_t tag)
{
    if (made == mpi.abi.comm_null || !world_group)
        return;
    const struct comm *known_parent = comm_of(parent);
    mpi_lock();
    struct comm model = describe(made);
    add_child(&model, known_parent, tag);
    mpi_unlock();
}

/* Asks MPI nothing: after MPI_Comm_idup the new communicator may not be used yet. */
void comm_duplicated(mpi_handle parent, mpi_handle made)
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

RARE struct comm *comm_derive(const struct comm *parent, enum derivation sort, uint64_t series)
{
    uint64_t family = family_of(parent, parent, sort);
    uint64_t number = table_increment(&creations, hash_mix(family, series));
    return make(parent, parent, hash_mix(family, number));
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
    if (table_get(&by_handle, comm->handle) == comm)
        table_remove(&by_handle, comm->handle);
    comm_release(comm);
    mpi_unlock();
}
