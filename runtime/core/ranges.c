#include "runtime/core/ranges.h"

#include "runtime/core/stack.h"

struct posted_end {
    uintptr_t token; /* 0 in a free place */
    uint64_t ticks;  /* 0 until it is whole */
};

const struct frame *ranges_pile(const struct thread *thread)
{
    for (const struct frame *frame = thread->top;
         frame->region && frame->region->kind == REGION_USER; frame--)
        if (thread->top - frame + 1 == MOST_UNENDED)
            return frame;
    return NULL;
}

static void reenter(struct thread *thread, struct frame frame)
{
    if (frame.token & RANGE_TOKEN) {
        frame.position = 0;
        /* Were it throttled, and so folded into its caller, the range would seem to begin twice. */
        if (thread->top->region)
            thread->top->region->is_pinned = true;
        if (ranges_pile(thread))
            stack_leave(thread);
    }
    frame.node = stack_child(thread, thread->top->node, frame.region);
    frame.sampled_since = 0;
    stack_push(thread, EVENT_REENTER, frame);
}

/* A frame that is left stays in its place until a push gets there, which is after it was read. */
void ranges_unwind_to(struct thread *thread, const struct frame *frame, uint64_t now)
{
    const struct frame *last = thread->top;
    stack_unwind_to(thread, frame, now);
    for (const struct frame *left = frame + 1; left <= last; left++)
        if (left->token & RANGE_TOKEN)
            reenter(thread, *left);
}

static const struct frame *find(const struct thread *thread, uintptr_t token)
{
    const struct frame *frame = thread->top;
    while (frame > thread->frames && frame->token != token)
        frame--;
    return frame > thread->frames ? frame : NULL;
}

/* A call, an OpenMP construct and a coroutine's floor cannot be left and entered again. */
static bool is_covered(const struct thread *thread, const struct frame *range)
{
    if (thread->coroutines.is_running && range <= thread->frames + thread->coroutines.floor)
        return true;
    for (const struct frame *frame = range + 1; frame <= thread->top; frame++)
        if (frame->region->kind != REGION_FUNCTION && frame->region->kind != REGION_USER)
            return true;
    return false;
}

static void take_out(struct thread *thread, const struct frame *range, uint64_t now)
{
    const struct frame *last = thread->top;
    stack_unwind_to(thread, range - 1, now);
    for (const struct frame *frame = range + 1; frame <= last; frame++)
        if (!frame->region->is_off)
            reenter(thread, *frame);
}

bool ranges_end(struct thread *thread, uintptr_t token, uint64_t now)
{
    const struct frame *range = find(thread, token);
    if (range && is_covered(thread, range))
        ranges_post_end(thread, token, now);
    else if (range)
        take_out(thread, range, now);
    return range;
}

void ranges_post_end(struct thread *owner, uintptr_t token, uint64_t now)
{
    if (!LOAD(owner->posted_ends))
        COMPARE_AND_SWAP(owner->posted_ends, &(struct posted_end *){NULL},
                         memory_take(MOST_UNENDED * sizeof(struct posted_end)));
    struct posted_end *ends = LOAD(owner->posted_ends);
    for (size_t index = 0; ends && index < MOST_UNENDED; index++)
        if (COMPARE_AND_SWAP(ends[index].token, &(uintptr_t){0}, token)) {
            STORE(ends[index].ticks, now);
            __atomic_fetch_or(&owner->attention, ATTENTION_RANGES, __ATOMIC_SEQ_CST);
            return;
        }
}

static struct posted_end *earliest(struct posted_end *ends)
{
    struct posted_end *first = NULL;
    for (struct posted_end *end = ends; end < ends + MOST_UNENDED; end++)
        if (LOAD(end->ticks) && (!first || end->ticks < first->ticks))
            first = end;
    return first;
}

void ranges_follow(struct thread *thread)
{
    for (struct posted_end *end; (end = earliest(thread->posted_ends));) {
        const struct frame *range = find(thread, end->token);
        if (range && is_covered(thread, range)) {
            __atomic_fetch_or(&thread->attention, ATTENTION_RANGES, __ATOMIC_SEQ_CST);
            return;
        }
        if (range)
            take_out(thread, range, end->ticks);
        STORE(end->ticks, 0);
        STORE(end->token, 0);
    }
}
