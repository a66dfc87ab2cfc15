/* GCC's libgomp has no interface for tools, so the runtime stands in front of its entry points. */
#include <dlfcn.h>
#include <string.h>

#include "runtime/arch/thunks.h"
#include "runtime/core/interpose.h"
#include "runtime/core/shelter.h"
#include "runtime/openmp/locks.h"
#include "runtime/openmp/teams.h"

#define CALL_SITE ((uintptr_t)__builtin_return_address(0) - 1)

typedef void body_function(void *data);

int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_max_threads(void);
EXPORT void GOMP_barrier(void);

/* LLVM's runtime has these entry points too, and reports through OMPT. */
static bool find_libgomp(void)
{
    Dl_info library;
    return dladdr((void *)REAL(GOMP_barrier), &library) && strstr(library.dli_fname, "gomp") &&
           !interpose_first("__kmpc_fork_call");
}

static bool is_libgomp(void)
{
    static int answer;
    if (UNLIKELY(!LOAD(answer)))
        STORE(answer, SHELTERED(find_libgomp) ? 1 : -1);
    return answer > 0;
}

struct parallel {
    void *reductions; /* libgomp finds these at the start of the data */
    body_function *body;
    void *data;
    struct team *team;
    enum region_kind work; /* of a combined construct; else REGION_OMP_PARALLEL */
};

static void run_body(void *data)
{
    const struct parallel *parallel = data;
    team_begin(parallel->team, REAL(omp_get_thread_num)(), REAL(omp_get_num_threads)());
    if (parallel->team && parallel->work != REGION_OMP_PARALLEL)
        work_enter(parallel->work, 0);
    parallel->body(parallel->data);
    if (parallel->team)
        construct_enter(REGION_OMP_IMPLICIT_BARRIER, 0);
}

static struct parallel fork_parallel(body_function *body, void *data, unsigned threads,
                                     enum region_kind work)
{
    unsigned most_threads = threads ? threads : (unsigned)REAL(omp_get_max_threads)();
    return (struct parallel){NULL, body, data,
                             is_libgomp() ? team_fork((uintptr_t)body, most_threads) : NULL, work};
}

#define LIST(...) __VA_ARGS__

#define PARALLEL(name, work, parameters, arguments)                                      \
    EXPORT void name(body_function *body, void *data, unsigned threads, LIST parameters) \
    {                                                                                    \
        struct parallel parallel = fork_parallel(body, data, threads, work);             \
        REAL(name)(run_body, &parallel, threads, LIST arguments);                        \
        team_join(parallel.team);                                                        \
    }

#define CHUNKED_LOOP(name)                                                                         \
    PARALLEL(name, REGION_OMP_LOOP, (long start, long end, long step, long chunk, unsigned flags), \
             (start, end, step, chunk, flags))
#define RUNTIME_LOOP(name)                                                             \
    PARALLEL(name, REGION_OMP_LOOP, (long start, long end, long step, unsigned flags), \
             (start, end, step, flags))

PARALLEL(GOMP_parallel, REGION_OMP_PARALLEL, (unsigned flags), (flags))
PARALLEL(GOMP_parallel_sections, REGION_OMP_SECTIONS, (unsigned count, unsigned flags),
         (count, flags))
CHUNKED_LOOP(GOMP_parallel_loop_static)
CHUNKED_LOOP(GOMP_parallel_loop_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_guided)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
RUNTIME_LOOP(GOMP_parallel_loop_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

EXPORT unsigned GOMP_parallel_reductions(body_function *body, void *data, unsigned threads,
                                         unsigned flags)
{
    struct parallel parallel = fork_parallel(body, data, threads, REGION_OMP_PARALLEL);
    parallel.reductions = *(void **)data;
    unsigned size = REAL(GOMP_parallel_reductions)(run_body, &parallel, threads, flags);
    team_join(parallel.team);
    return size;
}

static void enter(enum region_kind kind, uintptr_t address)
{
    if (is_libgomp())
        construct_enter(kind, address);
}

static void leave(enum region_kind kind)
{
    if (is_libgomp())
        construct_leave(kind);
}

#define WAIT(name, kind)        \
    EXPORT void name(void)      \
    {                           \
        enter(kind, CALL_SITE); \
        REAL(name)();           \
        leave(kind);            \
    }

#define CANCELLABLE_WAIT(name, kind)      \
    EXPORT bool name(void)                \
    {                                     \
        enter(kind, CALL_SITE);           \
        bool is_cancelled = REAL(name)(); \
        leave(kind);                      \
        return is_cancelled;              \
    }

WAIT(GOMP_barrier, REGION_OMP_BARRIER)
WAIT(GOMP_loop_end, REGION_OMP_IMPLICIT_BARRIER)
WAIT(GOMP_sections_end, REGION_OMP_IMPLICIT_BARRIER)
WAIT(GOMP_taskwait, REGION_OMP_TASKWAIT)
WAIT(GOMP_taskgroup_end, REGION_OMP_TASKWAIT)
CANCELLABLE_WAIT(GOMP_barrier_cancel, REGION_OMP_BARRIER)
CANCELLABLE_WAIT(GOMP_loop_end_cancel, REGION_OMP_IMPLICIT_BARRIER)
CANCELLABLE_WAIT(GOMP_sections_end_cancel, REGION_OMP_IMPLICIT_BARRIER)

/*
 * The starts of loops and sections, which end at the barriers above or without one. GCC works a
 * static schedule out itself, so most such loops make no call. All arguments are words.
 */
#define WORK(name, kind, parameters, arguments) \
    EXPORT uintptr_t name parameters            \
    {                                           \
        if (is_libgomp())                       \
            work_enter(kind, CALL_SITE);        \
        return REAL(name) arguments;            \
    }

#define PARAMETERS_5 long a, long b, long c, long d, long e
#define PARAMETERS_6 PARAMETERS_5, long f
#define PARAMETERS_7 PARAMETERS_6, long g
#define PARAMETERS_8 PARAMETERS_7, long h
#define PARAMETERS_9 PARAMETERS_8, long i
#define PARAMETERS_10 PARAMETERS_9, long j
#define ARGUMENTS_5 a, b, c, d, e
#define ARGUMENTS_6 ARGUMENTS_5, f
#define ARGUMENTS_7 ARGUMENTS_6, g
#define ARGUMENTS_8 ARGUMENTS_7, h
#define ARGUMENTS_9 ARGUMENTS_8, i
#define ARGUMENTS_10 ARGUMENTS_9, j

#define LOOP(name, count) WORK(name, REGION_OMP_LOOP, (PARAMETERS_##count), (ARGUMENTS_##count))

/* With the counts of arguments for a long counter, and for an unsigned long long. */
#define LOOPS(schedule, count, ull_count) \
    LOOP(GOMP_loop_##schedule, count)     \
    LOOP(GOMP_loop_ull_##schedule, ull_count)

LOOPS(start, 9, 10)
LOOPS(static_start, 6, 7)
LOOPS(dynamic_start, 6, 7)
LOOPS(guided_start, 6, 7)
LOOPS(runtime_start, 5, 6)
LOOPS(nonmonotonic_dynamic_start, 6, 7)
LOOPS(nonmonotonic_guided_start, 6, 7)
LOOPS(nonmonotonic_runtime_start, 5, 6)
LOOPS(maybe_nonmonotonic_runtime_start, 5, 6)
LOOPS(ordered_start, 9, 10)
LOOPS(ordered_static_start, 6, 7)
LOOPS(ordered_dynamic_start, 6, 7)
LOOPS(ordered_guided_start, 6, 7)
LOOPS(ordered_runtime_start, 5, 6)
WORK(GOMP_sections_start, REGION_OMP_SECTIONS, (long count), (count))
WORK(GOMP_sections2_start, REGION_OMP_SECTIONS, (long count, long reductions, long memory),
     (count, reductions, memory))

#define WORK_END(name)     \
    EXPORT void name(void) \
    {                      \
        if (is_libgomp())  \
            work_leave();  \
        REAL(name)();      \
    }

WORK_END(GOMP_loop_end_nowait)
WORK_END(GOMP_sections_end_nowait)

/* Stands for the lock that all critical sections without a name share. */
static char unnamed_lock;

EXPORT void GOMP_critical_start(void)
{
    enter(REGION_OMP_CRITICAL, CALL_SITE);
    REAL(GOMP_critical_start)();
    if (is_libgomp())
        critical_acquired((uintptr_t)&unnamed_lock);
}

EXPORT void GOMP_critical_end(void)
{
    if (is_libgomp())
        critical_released((uintptr_t)&unnamed_lock);
    REAL(GOMP_critical_end)();
}

EXPORT void GOMP_critical_name_start(void **lock)
{
    enter(REGION_OMP_CRITICAL, CALL_SITE);
    REAL(GOMP_critical_name_start)(lock);
    if (is_libgomp())
        critical_acquired((uintptr_t)lock);
}

EXPORT void GOMP_critical_name_end(void **lock)
{
    if (is_libgomp())
        critical_released((uintptr_t)lock);
    REAL(GOMP_critical_name_end)(lock);
}

/*
 * libgomp copies a task's data and writes into it, so there is no room in it for the task's body.
 * Each body gets one of a fixed number of thunks instead, which passes its own number on.
 */
static body_function *task_bodies[TASK_THUNKS];

void gomp_run_task(void *data, unsigned number)
{
    body_function *body = task_bodies[number];
    construct_enter(REGION_OMP_TASK, (uintptr_t)body);
    body(data);
    construct_leave(REGION_OMP_TASK);
}

extern __attribute__((visibility("hidden"))) char task_thunks[];

static body_function *thunk_for(body_function *body)
{
    for (size_t probe = 0, start = hash_mix(0, (uintptr_t)body);
         is_libgomp() && probe < TASK_THUNKS; probe++) {
        size_t number = (start + probe) % TASK_THUNKS;
        body_function *found = LOAD(task_bodies[number]);
        if (found == body ||
            (!found && (__atomic_compare_exchange_n(&task_bodies[number], &found, body, false,
                                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
                        found == body)))
            return (body_function *)(task_thunks + number * THUNK_BYTES);
    }
    return body;
}

#define TASK(name, parameters, arguments)                                                    \
    EXPORT void name(body_function *body, void *data, void *copy, long size, long alignment, \
                     LIST parameters)                                                        \
    {                                                                                        \
        REAL(name)(thunk_for(body), data, copy, size, alignment, LIST arguments);            \
    }

#define TASK_LOOP(name)                                                                        \
    TASK(name,                                                                                 \
         (unsigned flags, unsigned long tasks, int priority, long start, long end, long step), \
         (flags, tasks, priority, start, end, step))

TASK(GOMP_task, (bool is_deferred, unsigned flags, void **depend, int priority, void *detach),
     (is_deferred, flags, depend, priority, detach))
TASK_LOOP(GOMP_taskloop)
TASK_LOOP(GOMP_taskloop_ull)
