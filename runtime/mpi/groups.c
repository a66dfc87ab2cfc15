#include "runtime/mpi/groups.h"

#include "runtime/core/memory.h"
#include "runtime/core/shared_lists.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"
#include "runtime/mpi/library.h"
#include "runtime/mpi/world.h"

/* Epochs name a group at every step, and mapping pages for each would cost more than the step. */
enum { MOST_MEMBERS_ON_STACK = 64 };

static struct table groups; /* by the hash of their members */

static bool add_record(struct group *group, enum group_form form, const void *words, uint32_t size)
{
    size_t bytes = group_word_count(form, size) * sizeof(uint32_t);
    struct group_record *record = state_reserve(sizeof *record + bytes, 1);
    if (!record)
        return false;
    record->id = groups.count;
    record->size = size;
    record->form = form;
    if (words)
        memcpy(record->words, words, bytes);
    state_publish(record, RECORD_GROUP);
    group->record = record;
    return true;
}

static bool describe(struct group *group, const uint32_t *members, uint32_t size)
{
    struct lattice lattice;
    if (!members)
        return add_record(group, GROUP_WORLD, NULL, size);
    if (size > group_word_count(GROUP_LATTICE, size) && lattice_fit(&lattice, members, size))
        return add_record(group, GROUP_LATTICE, &lattice, size);
    const struct shared_record *shared =
        size > MOST_LISTED_MEMBERS ? shared_list_create(members, size) : NULL;
    if (!shared)
        return add_record(group, GROUP_LISTED, members, size);
    group->shared = (const uint32_t *)shared->bytes;
    return add_record(group, GROUP_SHARED, &shared->key, size);
}

const struct group *group_intern(int *members, uint32_t size)
{
    bool is_world = size == mpi.world_size;
    bool has_outsiders = false;
    uint64_t hash = size;
    for (uint32_t index = 0; members && index < size; index++) {
        members[index] = members[index] < 0 ? (int)NO_ID : members[index];
        has_outsiders |= members[index] < 0;
        is_world &= members[index] == (int)index;
        hash = hash_mix(hash, members[index]);
    }
    hash = is_world ? hash_mix(0, size) : hash;
    struct group *group = table_get(&groups, hash);
    if (group || !(group = memory_take(sizeof *group)))
        return group;
    *group = (struct group){.hash = hash, .has_outsiders = has_outsiders};
    bool is_recorded = describe(group, is_world ? NULL : (const uint32_t *)members, size);
    return is_recorded && table_set(&groups, hash, group) ? group : NULL;
}

const struct group *group_of(mpi_handle handle)
{
    mpi_handle world = world_group_create();
    if (!world)
        return NULL;
    int size = 0;
    CALL_MPI(Group_size, handle, &size);
    int few[2 * MOST_MEMBERS_ON_STACK];
    size_t bytes = 2 * sizeof(int) * size;
    int *ranks = bytes <= sizeof few ? few : pages_create(bytes);
    const struct group *group = NULL;
    if (ranks) {
        for (int rank = 0; rank < size; rank++)
            ranks[rank] = rank;
        if (size)
            CALL_MPI(Group_translate_ranks, handle, size, ranks, world, ranks + size);
        group = group_intern(ranks + size, size);
    }
    if (ranks != few)
        pages_destroy(ranks, bytes);
    CALL_MPI(Group_free, &world);
    return group;
}
