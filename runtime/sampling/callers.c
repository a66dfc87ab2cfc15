#include "runtime/sampling/callers.h"

#include "runtime/core/exclusion.h"
#include "runtime/core/memory.h"
#include "runtime/core/modules.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/core/state.h"
#include "runtime/sampling/stack_reader.h"
#include "runtime/sampling/stretches.h"
#include "runtime/sampling/unwind.h"
#include "runtime/system/clock.h"

/* Unwinding takes microseconds. A stack that was seen before is only checked, word by word. */
enum { MOST_KNOWN_STACKS = 1 << 16 };

struct known_stack {
    size_t count;
    struct known_frame {
        uintptr_t slot;
        uintptr_t return_address;
        struct region *region; /* NULL within MPI's bindings and a language's own library */
    } frames[];
};

bool callers_are_wanted;

void callers_init(void)
{
    /* With a filter, the functions that have no hooks are meant to stay out. */
    callers_are_wanted = !exclusion_is_active();
    const struct module *program = module_of_program();
    if (program)
        state_add_text(TEXT_EXECUTABLE, program->record->path);
}

/* Past the limit, one place with room for any stack takes them in turn. */
static struct known_stack *make_place(struct thread *thread, uint64_t key, size_t count)
{
    bool is_full = thread->known_stacks.count >= MOST_KNOWN_STACKS;
    struct known_stack *known = is_full ? table_get(&thread->known_stacks, 0) : NULL;
    if (known)
        return known;
    known =
        memory_take(sizeof *known + (is_full ? MOST_STACK_FRAMES : count) * sizeof *known->frames);
    return known && table_set(&thread->known_stacks, is_full ? 0 : key, known) ? known : NULL;
}

/* A coroutine's stack may be gone since it was seen. */
ALWAYS_INLINE uintptr_t word_at(struct stack_reader *reader, uintptr_t slot)
{
    uintptr_t word = 0;
    stack_read(reader, slot, &word);
    return word;
}

static struct known_stack *learn(struct thread *thread, uint64_t key, uintptr_t position)
{
    struct stack_frame frames[MOST_STACK_FRAMES];
    size_t count = unwind_stack(NULL, thread->own_stack, position, NULL, frames);
    struct stack_reader reader = stack_reader_at(thread->own_stack, position);
    struct known_stack *known = make_place(thread, key, count);
    if (!known)
        return NULL;
    known->count = count;
    bool is_innermost = true;
    for (size_t index = 0; index < count; index++) {
        struct region *region = stack_region_at(thread, REGION_CALLER, frames[index].function);
        region = region && !region->is_off ? region : NULL;
        /* The innermost function stands for the line of its call. */
        if (region && is_innermost)
            region = stack_region_at(thread, REGION_CALL_SITE, frames[index].address);
        is_innermost &= !region;
        uintptr_t slot = frames[index].slot;
        known->frames[index] = (struct known_frame){slot, word_at(&reader, slot), region};
    }
    return known;
}

/* One call site is reached in many ways. The first word that differs leads to the next place. */
static const struct known_stack *stack_at(struct thread *thread, uintptr_t position,
                                          uintptr_t address)
{
    uint64_t key = hash_mix(position + modules_unload_count(), address);
    /* From here up, since the first return address lies below the position. */
    struct stack_reader reader = stack_reader_at(thread->own_stack, (uintptr_t)&key);
    for (size_t index = 0;; index++) {
        const struct known_stack *known = table_get(&thread->known_stacks, key);
        if (!known)
            return SHELTERED(learn, thread, key, position);
        while (index < known->count &&
               word_at(&reader, known->frames[index].slot) == known->frames[index].return_address)
            index++;
        if (index >= known->count)
            return known;
        key = hash_mix(key + index, word_at(&reader, known->frames[index].slot));
    }
}

void callers_follow(struct thread *thread, uintptr_t position, uintptr_t address, uint64_t since)
{
    bool is_bare = thread->top == thread->frames || region_is_caller(thread->top->region);
    if (!is_bare || process.record->flags & PROCESS_HAS_HOOKS)
        return;
    uint64_t start = clock_ticks();
    const struct known_stack *stack = stack_at(thread, position, address);
    if (!stack)
        return;
    uint64_t now = clock_ticks();
    if (thread->record->id == 0)
        process.record->tool_ticks += now - start;
    now = since ? since : now;
    if (thread->sampler)
        stretches_end(thread, now);
    thread_advance(thread, now);
    size_t depth = 0;
    for (size_t index = stack->count; index-- > 0;) {
        struct region *region = stack->frames[index].region;
        if (!region ||
            (thread->frames + ++depth <= thread->top && thread->frames[depth].region == region))
            continue;
        stack_unwind_to(thread, thread->frames + depth - 1, now);
        if (!stack_enter(thread, (struct frame){.region = region}))
            return;
    }
    stack_unwind_to(thread, thread->frames + depth, now);
}
