/* OMPT, the tool interface of OpenMP 5. GCC ships no header for it, so what is used stands here. */
#include "runtime/core/interpose.h"
#include "runtime/core/process.h"
#include "runtime/openmp/locks.h"
#include "runtime/openmp/teams.h"

enum callback {
    ON_PARALLEL_BEGIN = 3,
    ON_PARALLEL_END = 4,
    ON_TASK_CREATE = 5,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_MUTEX_RELEASED = 17,
    ON_WORK = 20,
    ON_SYNC_REGION = 23,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27,
};

enum { SCOPE_BEGIN = 1, TASK_INITIAL = 1, MUTEX_CRITICAL = 5 };
enum {
    SYNC_BARRIER = 1,
    SYNC_IMPLICIT = 2,
    SYNC_EXPLICIT = 3,
    SYNC_INTERNAL = 4,
    SYNC_TASKWAIT = 5,
    SYNC_WORKSHARE = 8,
    SYNC_PARALLEL = 9
};
/* OpenMP 5.2 tells loops apart by their schedule. */
enum { WORK_LOOP = 1, WORK_SECTIONS = 2, WORK_LOOP_STATIC = 10, WORK_LOOP_OTHER = 13 };
enum { TASK_COMPLETE = 1, TASK_YIELD = 2, TASK_CANCEL = 3, TASK_DETACH = 4, TASK_SWITCH = 7 };

union data {
    uint64_t value;
    void *pointer;
};

typedef void (*any_function)(void);
typedef any_function (*lookup_function)(const char *name);

struct tool {
    int (*initialize)(lookup_function lookup, int device, union data *data);
    void (*finalize)(union data *data);
    union data data;
};

static uintptr_t call_site(const void *return_address)
{
    return return_address ? (uintptr_t)return_address - 1 : 0;
}

static void on_parallel_begin(union data *task, const void *frame, union data *parallel,
                              unsigned threads, int flags, const void *code)
{
    parallel->pointer = team_fork(call_site(code), threads);
}

static void on_parallel_end(union data *parallel, union data *task, int flags, const void *code)
{
    team_join(parallel->pointer);
}

static void on_implicit_task(int scope, union data *parallel, union data *task, unsigned size,
                             unsigned index, int flags)
{
    if (scope == SCOPE_BEGIN && parallel && !(flags & TASK_INITIAL))
        team_begin(parallel->pointer, index, size);
}

static void on_sync_region(int kind, int scope, union data *parallel, union data *task,
                           const void *code)
{
    static const enum region_kind regions[] = {
        [SYNC_BARRIER] = REGION_OMP_BARRIER,
        [SYNC_EXPLICIT] = REGION_OMP_BARRIER,
        [SYNC_IMPLICIT] = REGION_OMP_IMPLICIT_BARRIER,
        [SYNC_INTERNAL] = REGION_OMP_IMPLICIT_BARRIER,
        [SYNC_WORKSHARE] = REGION_OMP_IMPLICIT_BARRIER,
        [SYNC_PARALLEL] = REGION_OMP_IMPLICIT_BARRIER,
        [SYNC_TASKWAIT] = REGION_OMP_TASKWAIT,
    };
    if ((size_t)kind >= LENGTH(regions) || regions[kind] == REGION_FUNCTION)
        return;
    /* At a region's last barrier the workers are given no address. */
    if (scope == SCOPE_BEGIN)
        construct_enter(regions[kind], call_site(code));
    else
        construct_leave(regions[kind]);
}

static void on_work(int kind, int scope, union data *parallel, union data *task, uint64_t count,
                    const void *code)
{
    bool is_loop = kind == WORK_LOOP || (kind >= WORK_LOOP_STATIC && kind <= WORK_LOOP_OTHER);
    if (!is_loop && kind != WORK_SECTIONS)
        return;
    if (scope == SCOPE_BEGIN)
        work_enter(is_loop ? REGION_OMP_LOOP : REGION_OMP_SECTIONS, call_site(code));
    else
        work_leave();
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t id,
                             const void *code)
{
    if (kind == MUTEX_CRITICAL)
        construct_enter(REGION_OMP_CRITICAL, call_site(code));
}

static void on_mutex_acquired(int kind, uint64_t id, const void *code)
{
    if (kind == MUTEX_CRITICAL)
        critical_acquired(id);
}

static void on_mutex_released(int kind, uint64_t id, const void *code)
{
    if (kind == MUTEX_CRITICAL)
        critical_released(id);
}

/* A task's data holds the address of its construct, with this bit set while it runs. */
#define TASK_RUNS (1ull << 63)

static void on_task_create(union data *creator, const void *frame, union data *task, int flags,
                           int has_dependences, const void *code)
{
    task->value = flags & TASK_INITIAL ? 0 : call_site(code);
}

static void on_task_schedule(union data *prior, int status, union data *next)
{
    bool has_ended = status == TASK_COMPLETE || status == TASK_CANCEL || status == TASK_DETACH;
    /* An untied task may go back to the one below it without having ended. */
    bool is_put_aside = status == TASK_SWITCH && next && (!next->value || next->value & TASK_RUNS);
    if (prior && prior->value & TASK_RUNS && (has_ended || is_put_aside)) {
        prior->value &= ~TASK_RUNS;
        construct_leave(REGION_OMP_TASK);
    } else if ((status == TASK_SWITCH || status == TASK_YIELD) && next && next->value &&
               !(next->value & TASK_RUNS)) {
        construct_enter(REGION_OMP_TASK, next->value);
        next->value |= TASK_RUNS;
    }
}

static int initialize(lookup_function lookup, int device, union data *data)
{
    static const struct {
        enum callback event;
        any_function handler;
    } handlers[] = {
        {ON_PARALLEL_BEGIN, (any_function)on_parallel_begin},
        {ON_PARALLEL_END, (any_function)on_parallel_end},
        {ON_IMPLICIT_TASK, (any_function)on_implicit_task},
        {ON_SYNC_REGION, (any_function)on_sync_region},
        {ON_WORK, (any_function)on_work},
        {ON_MUTEX_ACQUIRE, (any_function)on_mutex_acquire},
        {ON_MUTEX_ACQUIRED, (any_function)on_mutex_acquired},
        {ON_MUTEX_RELEASED, (any_function)on_mutex_released},
        {ON_TASK_CREATE, (any_function)on_task_create},
        {ON_TASK_SCHEDULE, (any_function)on_task_schedule},
    };
    int (*set_callback)(int, any_function) =
        (int (*)(int, any_function))lookup("ompt_set_callback");
    for (size_t index = 0; set_callback && index < LENGTH(handlers); index++)
        set_callback(handlers[index].event, handlers[index].handler);
    return set_callback != NULL;
}

static void finalize(union data *data)
{
}

EXPORT struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool tool = {initialize, finalize};
    return LOAD(process.phase) == PHASE_ENDED ? NULL : &tool;
}
