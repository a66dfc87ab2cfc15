#include "runtime/core/stack.h"

#include <signal.h>

#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/ranges.h"
#include "runtime/core/shelter.h"
#include "runtime/format/conventions.h"
#include "runtime/system/clock.h"

enum { FIRST_FRAMES = 64, MAX_NODES = 1 << 18 };

bool stack_init(struct thread *thread)
{
    struct node_record *root = paths_create_node(&thread->paths, thread->record->id, NULL, NULL);
    thread->frames = pages_create(FIRST_FRAMES * sizeof *thread->frames);
    if (!root || !thread->frames)
        return false;
    thread->top = thread->frames;
    thread->last_frame = thread->frames + FIRST_FRAMES - 1;
    *thread->top = (struct frame){.node = root, .position = UINTPTR_MAX};
    thread->record->node = root->id;
    return true;
}

static bool grow(struct thread *thread)
{
    size_t count = thread->last_frame - thread->frames + 1;
    struct frame *frames =
        pages_grow(thread->frames, count * sizeof *frames, 2 * count * sizeof *frames);
    if (!frames) {
        process_give_up(-ENOMEM);
        return false;
    }
    thread->frames = frames;
    thread->top = frames + count - 1;
    thread->last_frame = frames + 2 * count - 1;
    return true;
}

RARE bool stack_grow(struct thread *thread)
{
    return SHELTERED(grow, thread);
}

static struct node_record *folded_node(const struct thread *thread, const struct region *region)
{
    if (thread->top - thread->frames < FOLD_DEPTH)
        return NULL;
    for (const struct frame *frame = thread->frames + FOLD_DEPTH; frame <= thread->top; frame++)
        if (frame->region == region)
            return frame->node;
    return NULL;
}

static struct node_record *child_of(struct thread *thread, const struct node_record *parent,
                                    struct region *region)
{
    struct node_record *node = paths_find(&thread->paths, parent, (uintptr_t)region)->node;
    if (node)
        return node;
    node = paths_create_node(&thread->paths, thread->record->id, parent, region);
    if (node &&
        !paths_add(&thread->paths, (struct path){(uintptr_t)region, parent, {node}, region}))
        process_give_up(-ENOMEM);
    return node;
}

/* Past the limit, a region keeps its totals but loses its callers. */
static struct node_record *pooled_node(struct thread *thread, struct region *region)
{
    process_set_flag(PROCESS_PATHS_CAPPED);
    struct region *pool = region_named(REGION_POOL, 0, POOL_REGION_NAME, "", 0);
    struct node_record *parent = pool ? child_of(thread, thread->frames->node, pool) : NULL;
    return parent ? child_of(thread, parent, region) : NULL;
}

static struct node_record *new_child(struct thread *thread, const struct node_record *parent,
                                     struct region *region)
{
    if (region->kind == REGION_MPI || region_is_openmp(region))
        for (struct frame *frame = thread->top; frame > thread->frames; frame--)
            frame->region->is_pinned = true;
    struct node_record *node = folded_node(thread, region);
    if (!node && thread->paths.node_count < MAX_NODES)
        return child_of(thread, parent, region);
    if (!node)
        node = pooled_node(thread, region);
    if (node)
        paths_add(&thread->paths, (struct path){(uintptr_t)region, parent, {node}, region});
    return node;
}

RARE struct node_record *stack_new_child(struct thread *thread, const struct node_record *parent,
                                         struct region *region)
{
    return SHELTERED(new_child, thread, parent, region);
}

void stack_unwind_to(struct thread *thread, const struct frame *frame, uint64_t now)
{
    while (thread->top > frame) {
        /* A throttled function is tiny: it ended soon after the last event, not now. */
        if (!thread->top->region->is_off)
            thread_advance(thread, now);
        stack_leave(thread);
    }
}

struct span stack_of_signals(void)
{
    stack_t stack = sys_signal_stack();
    return (struct span){(uintptr_t)stack.ss_sp, (uintptr_t)stack.ss_sp + stack.ss_size};
}

RARE void stack_close_dead(struct thread *thread, uintptr_t position)
{
    /* Positions on another stack cannot be compared. Only doomed frames are known to be dead. */
    if (span_holds(stack_of_signals(), position))
        position = 1;
    const struct frame *alive = thread->top;
    while (alive->position < position)
        alive--;
    ranges_unwind_to(thread, alive, clock_ticks());
}

struct region *stack_region_at(struct thread *thread, enum region_kind kind, uintptr_t address)
{
    static const struct node_record qualifiers[REGION_KIND_COUNT];
    struct region *region = paths_find(&thread->paths, &qualifiers[kind], address)->region;
    if (!region && (region = region_at(kind, address)))
        paths_add(&thread->paths, (struct path){address, &qualifiers[kind], {NULL}, region});
    return region;
}

void stack_close_callers(struct thread *thread, uint64_t now)
{
    const struct frame *frame = thread->top;
    while (frame > thread->frames && region_is_caller(frame->region))
        frame--;
    stack_unwind_to(thread, frame, now);
}

struct frame *stack_innermost(struct thread *thread, enum region_kind kind)
{
    for (struct frame *frame = thread->top; frame > thread->frames; frame--)
        if (frame->region->kind == kind)
            return frame;
    return NULL;
}

void stack_doom_throttled(struct thread *thread)
{
    for (struct frame *frame = thread->top; frame > thread->frames; frame--)
        if (frame->region->is_off)
            frame->position = 0;
}

void stack_leave_team(struct thread *thread)
{
    uint64_t join_ticks = LOAD(thread->record->join_ticks);
    struct frame *parallel = stack_innermost(thread, REGION_OMP_PARALLEL);
    if (join_ticks && parallel)
        stack_unwind_to(thread, parallel - 1, join_ticks);
    thread->record->join_ticks = 0;
}
