#include "runtime/sampling/callers.h"

#include "runtime/core/clock.h"
#include "runtime/core/exclusion.h"
#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/stack.h"
#include "runtime/sampling/unwind.h"

/* Unwinding takes microseconds. A stack that was seen before is only checked, word by word. */
enum { KNOWN_STACKS = 256 };

struct known_stack {
    uintptr_t position;
    size_t count;
    struct stack_frame frames[MOST_STACK_FRAMES];
};

bool callers_are_wanted;

void callers_init(void)
{
    /* With a filter, the functions that have no hooks are meant to stay out. */
    callers_are_wanted = !exclusion_is_active();
}

static bool still_holds(const struct known_stack *known, const struct outcall *call)
{
    if (known->position != call->position || !known->count)
        return false;
    for (size_t index = 0; index < known->count; index++)
        if (*(const uintptr_t *)known->frames[index].slot != known->frames[index].address + 1)
            return false;
    return true;
}

static const struct known_stack *stack_at(struct thread *thread, const struct outcall *call)
{
    if (!thread->known_stacks &&
        !(thread->known_stacks = pages_create(KNOWN_STACKS * sizeof(struct known_stack))))
        return NULL;
    struct outcall here = {.position = (uintptr_t)__builtin_dwarf_cfa()};
    call = call ? call : &here;
    /* Two places each, since one call site is often reached by two ways in turn. */
    struct known_stack *pair =
        &thread->known_stacks[hash_mix(call->position, call->address) % (KNOWN_STACKS / 2) * 2];
    for (int way = 0; way < 2; way++)
        if (call->address && still_holds(&pair[way], call))
            return &pair[way];
    struct known_stack *known = &pair[thread->stack_misses++ % 2];
    known->position = call->position;
    known->count = unwind_stack(call->position, known->frames);
    return known;
}

/* The innermost function stands for the line of its call. NULL for a frame within MPI's bindings.
 */
static struct region *region_of(struct thread *thread, const struct stack_frame *frame,
                                bool is_innermost)
{
    struct region *region = stack_region_at(thread, REGION_CALLER, frame->function);
    if (!region || region->is_off)
        return NULL;
    return is_innermost ? stack_region_at(thread, REGION_CALL_SITE, frame->address) : region;
}

void callers_follow(struct thread *thread, const struct outcall *call)
{
    bool is_bare = thread->top == thread->frames || region_is_caller(thread->top->region);
    const struct known_stack *stack =
        is_bare && !(process.record->flags & PROCESS_HAS_HOOKS) ? stack_at(thread, call) : NULL;
    if (!stack)
        return;
    size_t innermost = 0;
    while (innermost < stack->count && !region_of(thread, &stack->frames[innermost], true))
        innermost++;
    size_t depth = 0;
    for (size_t index = stack->count; index-- > innermost;) {
        struct region *region = region_of(thread, &stack->frames[index], index == innermost);
        if (!region ||
            (thread->frames + ++depth <= thread->top && thread->frames[depth].region == region))
            continue;
        uint64_t now = clock_ticks();
        stack_unwind_to(thread, thread->frames + depth - 1, now);
        thread_advance(thread, now);
        if (!stack_enter(thread, region))
            return;
    }
    if (thread->frames + depth < thread->top)
        stack_unwind_to(thread, thread->frames + depth, clock_ticks());
}
