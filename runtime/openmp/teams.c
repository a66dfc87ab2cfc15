#include "runtime/openmp/teams.h"

#include "runtime/core/clock.h"
#include "runtime/core/memory.h"
#include "runtime/core/stack.h"
#include "runtime/sampling/callers.h"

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

struct team *team_fork(uintptr_t address, unsigned most_threads)
{
    struct thread *thread = thread_acquire();
    if (!thread)
        return NULL;
    int kept_errno = errno;
    stack_check(thread, (uintptr_t)__builtin_dwarf_cfa());
    callers_enter(thread, (uintptr_t)__builtin_dwarf_cfa(), address);
    struct region *region = stack_region_at(thread, REGION_OMP_PARALLEL, address);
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
    }
    errno = kept_errno;
    thread_release(thread);
    return team;
}

void team_begin(struct team *team, unsigned index, unsigned size)
{
    struct thread *thread = team && index < team->capacity ? thread_acquire() : NULL;
    if (!thread)
        return;
    int kept_errno = errno;
    if (index == 0)
        team->size = size < team->capacity ? size : team->capacity;
    team->workers[index] = thread;
    struct node_record *node = stack_child(thread, team->parent, team->region);
    thread_advance(thread, clock_ticks());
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
    struct frame *frame = stack_push(thread, team->region, node);
    if (frame)
        frame->call_site = team->address;
    errno = kept_errno;
    thread_release(thread);
}

void team_join(struct team *team)
{
    struct thread *thread = team ? thread_acquire() : NULL;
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
        }
    }
    team->next_spare = thread->spare_teams;
    thread->spare_teams = team;
    thread_release(thread);
}

void construct_enter(enum region_kind kind, uintptr_t address)
{
    struct thread *thread = thread_acquire();
    if (!thread)
        return;
    int kept_errno = errno;
    const struct frame *parallel = address ? NULL : stack_innermost(thread, REGION_OMP_PARALLEL);
    address = parallel ? parallel->call_site : address;
    struct region *region = address ? stack_region_at(thread, kind, address) : NULL;
    if (region) {
        stack_check(thread, (uintptr_t)__builtin_dwarf_cfa());
        thread_advance(thread, clock_ticks());
        struct frame *frame = stack_enter(thread, region);
        if (frame)
            frame->call_site = address;
    }
    errno = kept_errno;
    thread_release(thread);
}

void construct_leave(enum region_kind kind)
{
    struct thread *thread = thread_acquire();
    if (!thread)
        return;
    const struct frame *frame = thread->top;
    while (frame > thread->frames && frame->region->kind != kind &&
           frame->region->kind != REGION_OMP_PARALLEL)
        frame--;
    if (frame > thread->frames && frame->region->kind == kind)
        stack_unwind_to(thread, frame - 1, clock_ticks());
    thread_release(thread);
}
