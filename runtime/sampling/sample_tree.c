#include "runtime/sampling/sample_tree.h"

#include "runtime/core/modules.h"
#include "runtime/core/state.h"
#include "runtime/system/sys.h"

/*
 * Past the first limit a new stack keeps only its innermost frame; past the second it is dropped.
 */
enum { MOST_NESTED_RECORDS = 48 << 10, MOST_RECORDS = 64 << 10 };

static uint32_t record_count;

static struct sample_record *child_of(struct sample_tree *tree, const struct sample_record *parent,
                                      uintptr_t address, enum sample_kind kind,
                                      const struct region *region, uint32_t limit)
{
    /*
     * An address may come to mean other code once a library is unloaded, so the key has the module.
     */
    struct code_place place = address ? module_find(address) : (struct code_place){0};
    uint64_t key = hash_mix(
        hash_mix(hash_mix((uintptr_t)parent + kind, (uintptr_t)place.module), place.offset),
        (uintptr_t)region);
    struct sample_record *record = table_get(&tree->records, key);
    if (record || LOAD(record_count) >= limit || !(record = state_reserve(sizeof *record, 1)))
        return record;
    record->id = ADD(record_count, 1) - 1;
    record->parent = parent ? parent->id : NO_ID;
    record->thread = tree->thread;
    record->kind = kind;
    record->module = place.module ? place.module->record->id : NO_ID;
    record->region = region ? region->id : NO_ID;
    record->offset = place.offset;
    state_publish(record, RECORD_SAMPLE);
    table_set(&tree->records, key, record);
    return record;
}

struct sample_record *sample_tree_add(struct sample_tree *tree, const struct stack_frame *frames,
                                      size_t count, enum sample_kind kind,
                                      const struct region *region)
{
    size_t innermost = 0;
    while (kind == SAMPLE_MPI && innermost + 1 < count &&
           module_is_mpi(module_find(frames[innermost].address).module))
        innermost++;
    const struct sample_record *parent = NULL;
    for (size_t index = count; index-- > innermost + 1;)
        if (!(parent = child_of(tree, parent, frames[index].address, SAMPLE_FRAME, NULL,
                                MOST_NESTED_RECORDS)))
            break;
    uintptr_t address = count ? frames[innermost].address : 0;
    struct sample_record *record =
        child_of(tree, parent, address, kind, region, MOST_NESTED_RECORDS);
    return record ? record : child_of(tree, NULL, address, kind, region, MOST_RECORDS);
}
