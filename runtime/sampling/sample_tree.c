#include "runtime/sampling/sample_tree.h"

#include "runtime/core/modules.h"
#include "runtime/core/state.h"
#include "runtime/python/interpreter.h"
#include "runtime/system/sys.h"

/*
 * Past the first limit a new stack keeps only its innermost frame; past the second it is dropped.
 */
enum { MOST_NESTED_RECORDS = 48 << 10, MOST_RECORDS = 64 << 10 };

static uint32_t record_count;

_Static_assert((int)MOST_STACK_FRAMES == MOST_JOINED_NATIVES,
               "a join must see where a stack was cut");

struct place {
    uint32_t module;
    uint64_t offset;
};

/* Native frames; or with `joined`, the frames that it lists. */
struct stack {
    const struct stack_frame *natives;
    const struct joined_frame *joined;
    size_t count;
};

/* An address may come to mean other code once a library is unloaded, so a place has the module. */
static struct place place_in(const struct stack *stack, size_t index)
{
    if (index >= stack->count)
        return (struct place){NO_ID};
    if (stack->joined && stack->joined[index].line)
        return (struct place){PYTHON_MODULE, stack->joined[index].line->record->id};
    uintptr_t address = stack->natives[stack->joined ? stack->joined[index].native : index].address;
    struct code_place place = address ? module_find(address) : (struct code_place){0};
    return (struct place){place.module ? place.module->record->id : NO_ID, place.offset};
}

static struct sample_record *child_of(struct sample_tree *tree, const struct sample_record *parent,
                                      struct place place, enum sample_kind kind,
                                      const struct region *region, uint32_t limit)
{
    uint64_t key =
        hash_mix(hash_mix(hash_mix((uintptr_t)parent + kind, place.module), place.offset),
                 (uintptr_t)region);
    struct sample_record *record = table_get(&tree->records, key);
    if (record || LOAD(record_count) >= limit || !(record = state_reserve(sizeof *record, 1)))
        return record;
    record->id = ADD(record_count, 1) - 1;
    record->parent = parent ? parent->id : NO_ID;
    record->thread = tree->thread;
    record->kind = kind;
    record->module = place.module;
    record->region = region ? region->id : NO_ID;
    record->offset = place.offset;
    state_publish(record, RECORD_SAMPLE);
    table_set(&tree->records, key, record);
    return record;
}

/* The record of the innermost caller, or NULL. */
static const struct sample_record *add_callers(struct sample_tree *tree, const struct stack *stack)
{
    uint32_t unload_count = modules_unload_count();
    if (stack->joined || tree->unload_count != unload_count)
        tree->caller_count = 0;
    tree->unload_count = unload_count;
    const struct sample_record *parent = NULL;
    for (size_t depth = 0; depth + 1 < stack->count; depth++) {
        size_t index = stack->count - 1 - depth;
        if (depth < tree->caller_count &&
            tree->callers[depth].address == stack->natives[index].address) {
            parent = tree->callers[depth].record;
            continue;
        }
        parent =
            child_of(tree, parent, place_in(stack, index), SAMPLE_FRAME, NULL, MOST_NESTED_RECORDS);
        if (!parent)
            break;
        if (!stack->joined) {
            tree->callers[depth] = (struct known_caller){stack->natives[index].address, parent};
            tree->caller_count = depth + 1;
        }
    }
    return parent;
}

static struct sample_record *add(struct sample_tree *tree, const struct stack *stack,
                                 enum sample_kind kind, const struct region *region)
{
    const struct sample_record *parent = add_callers(tree, stack);
    struct place place = place_in(stack, 0);
    struct sample_record *record = child_of(tree, parent, place, kind, region, MOST_NESTED_RECORDS);
    return record ? record : child_of(tree, NULL, place, kind, region, MOST_RECORDS);
}

struct sample_record *sample_tree_add_below(struct sample_tree *tree,
                                            const struct sample_record *parent,
                                            enum sample_kind kind)
{
    struct place none = {NO_ID};
    struct sample_record *record = child_of(tree, parent, none, kind, NULL, MOST_NESTED_RECORDS);
    return record ? record : child_of(tree, NULL, none, kind, NULL, MOST_RECORDS);
}

static struct stack join(struct sample_tree *tree, struct thread *thread, struct stack stack,
                         enum sample_kind kind)
{
    for (size_t index = 0; index < stack.count; index++)
        tree->natives[index] =
            native_frame_of(stack.natives[index].function, stack.natives[index].position);
    struct joined_stack joined =
        python_join(thread, tree->natives, stack.count, kind == SAMPLE_CPU ? 0 : JOIN_BRIEFLY);
    return joined.count ? (struct stack){stack.natives, joined.frames, joined.count} : stack;
}

struct sample_record *sample_tree_add(struct sample_tree *tree, struct thread *thread,
                                      const struct stack_frame *frames, size_t count,
                                      enum sample_kind kind, const struct region *region)
{
    struct stack stack = {frames, NULL, count};
    while (kind == SAMPLE_MPI && stack.count > 1 &&
           module_is_mpi(module_find(stack.natives->address).module))
        stack = (struct stack){stack.natives + 1, NULL, stack.count - 1};
    if (python.is_followed)
        stack = join(tree, thread, stack, kind);
    return add(tree, &stack, kind, region);
}
