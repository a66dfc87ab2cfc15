#include "runtime/openmp/teams.h"

#include "runtime/core/memory.h"
#include "runtime/core/schedules.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/sampling/callers.h"
#include "runtime/system/clock.h"

enum { LEAST_CAPACITY = 64, MOST_THREADS = 1 << 16 };

struct team {
    struct thread *forker;
    const struct node_record *parent;
    struct region *region;
    uintptr_t address;
    bool is_traced;
    uint32_t serial;
    unsigned size;
    unsigned capacity;
    struct team *next_spare;
    struct thread *workers[];
};

static struct team *take_team(struct thread *thread, unsigned most_threads)
{
    struct team *team = thread->spare_teams;
    if (team)
        thread->spare_teams = team->next_spare;
    if (team && team->capacity >= most_threads)
        return team;
    unsigned capacity = most_threads < LEAST_CAPACITY ? LEAST_CAPACITY : 2 * most_threads;
    team = memory_take(sizeof *team + capacity * sizeof(struct thread *));
    if (team)
        team->capacity = capacity;
    return team;
}

/* The innermost of Kokkos's kernels or of their constructs, unless another construct is nearer. */
static const struct region *kernel_around(const struct thread *thread)
{
    const struct frame *frame = thread->top;
    while (frame > thread->frames && frame->region->kind == REGION_FUNCTION)
        frame--;
    return frame->region && frame->region->record->flags & REGION_KERNEL ? frame->region : NULL;
}

static struct region *learn_labelled(struct thread *thread, const struct region *plain,
                                     const struct region *kernel)
{
    struct region_record model = {.kind = plain->kind, .flags = REGION_KERNEL, .module = NO_ID};
    struct region *region = region_like(&model, kernel->record->text, "", NULL);
    if (region)
        paths_add(&thread->paths,
                  (struct path){(uintptr_t)plain, (const void *)kernel, .region = region});
    return region;
}

/* Within a kernel, constructs have its label. */
static struct region *construct_at(struct thread *thread, enum region_kind kind, uintptr_t address)
{
    struct region *plain = stack_region_at(thread, kind, address);
    const struct region *kernel = plain ? kernel_around(thread) : NULL;
    if (!kernel)
        return plain;
    struct region *region =
        paths_find(&thread->paths, (const void *)kernel, (uintptr_t)plain)->region;
    return region ? region : SHELTERED(learn_labelled, thread, plain, kernel);
}

struct team *team_fork(uintptr_t address, unsigned most_threads)
{
    struct thread *thread = thread_acquire(HERE);
    if (!thread)
        return NULL;
    stack_check(thread, HERE);
    callers_enter(thread, HERE, address);
    struct region *region = construct_at(thread, REGION_OMP_PARALLEL, address);
    struct team *team =
        region ? take_team(thread, most_threads < MOST_THREADS ? most_threads : MOST_THREADS)
               : NULL;
    if (team) {
        team->forker = thread;
        team->parent = thread->top->node;
        team->region = region;
        team->address = address;
        team->is_traced = !thread->paused;
        team->serial = team->is_traced ? thread->team_serial++ : 0;
        team->size = 0;
        thread->is_forking = true;
    }
    thread_release(thread);
    return team;
}

void team_begin(struct team *team, unsigned index, unsigned size)
{
    struct thread *thread = team && index < team->capacity ? thread_acquire(HERE) : NULL;
    if (!thread)
        return;
    if (index == 0)
        team->size = size < team->capacity ? size : team->capacity;
    else
        STORE(thread->awaits_join, true);
    thread->is_forking = false;
    team->workers[index] = thread;
    struct node_record *node = stack_child(thread, team->parent, team->region);
    uint64_t now = clock_ticks();
    thread_advance(thread, now);
    schedules_note_speed(thread, now);
    struct event event = {.kind = EVENT_TEAM,
                          .forker = team->forker->record->id,
                          .team_index = index,
                          .team_size = size,
                          .team_serial = team->serial};
    if (team->is_traced)
        emit_uncounted(thread, &event);
    if (node && !thread->paused) {
        node->buffer_bytes += event_buffer_bytes(EVENT_TEAM);
        node->otf2_bytes += event_otf2_bytes(&event);
    }
    stack_push(thread, EVENT_ENTER, (struct frame){node, team->region, .call_site = team->address});
    thread_release(thread);
}

void team_join(struct team *team)
{
    struct thread *thread = team ? thread_acquire(HERE) : NULL;
    if (!thread)
        return;
    uint64_t now = clock_ticks();
    const struct frame *parallel = stack_innermost(thread, REGION_OMP_PARALLEL);
    if (parallel && team->size)
        stack_unwind_to(thread, parallel - 1, now);
    for (unsigned index = 1; index < team->size; index++) {
        struct thread *worker = team->workers[index];
        team->workers[index] = NULL;
        if (worker) {
            STORE(worker->record->join_ticks, now);
            __atomic_fetch_or(&worker->attention, ATTENTION_JOINED, __ATOMIC_SEQ_CST);
            STORE(worker->awaits_join, false);
        }
    }
    team->next_spare = thread->spare_teams;
    thread->spare_teams = team;
    thread_release(thread);
}

static void enter(struct thread *thread, enum region_kind kind, uintptr_t address)
{
    const struct frame *parallel = address ? NULL : stack_innermost(thread, REGION_OMP_PARALLEL);
    address = parallel ? parallel->call_site : address;
    struct region *region = address ? construct_at(thread, kind, address) : NULL;
    if (region) {
        stack_check(thread, HERE);
        thread_advance(thread, clock_ticks());
        stack_enter(thread, (struct frame){.region = region, .call_site = address});
    }
}

/* Loops do not nest within a team, so one is open at most. */
static void leave_work(struct thread *thread)
{
    const struct frame *frame = thread->top;
    while (frame > thread->frames && !region_is_openmp(frame->region))
        frame--;
    if (frame > thread->frames &&
        (frame->region->kind == REGION_OMP_LOOP || frame->region->kind == REGION_OMP_SECTIONS))
        stack_unwind_to(thread, frame - 1, clock_ticks());
}

void construct_enter(enum region_kind kind, uintptr_t address)
{
    struct thread *thread = thread_acquire(HERE);
    if (!thread)
        return;
    /* No library is sure to tell the end of a loop that was cancelled. */
    if (kind == REGION_OMP_IMPLICIT_BARRIER)
        leave_work(thread);
    enter(thread, kind, address);
    thread_release(thread);
}

void work_enter(enum region_kind kind, uintptr_t address)
{
    struct thread *thread = thread_acquire(HERE);
    if (!thread)
        return;
    leave_work(thread);
    if (stack_innermost(thread, REGION_OMP_PARALLEL))
        enter(thread, kind, address);
    thread_release(thread);
}

void work_leave(void)
{
    struct thread *thread = thread_acquire(HERE);
    if (!thread)
        return;
    leave_work(thread);
    thread_release(thread);
}

const struct frame *construct_find(const struct thread *thread, enum region_kind kind)
{
    const struct frame *frame = thread->top;
    while (frame > thread->frames && frame->region->kind != kind &&
           frame->region->kind != REGION_OMP_PARALLEL)
        frame--;
    return frame > thread->frames && frame->region->kind == kind ? frame : NULL;
}

void construct_leave(enum region_kind kind)
{
    struct thread *thread = thread_acquire(HERE);
    if (!thread)
        return;
    const struct frame *frame = construct_find(thread, kind);
    if (frame)
        stack_unwind_to(thread, frame - 1, clock_ticks());
    thread_release(thread);
}
