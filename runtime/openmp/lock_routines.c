/*
 * OpenMP's lock routines, for C and Fortran. The runtime stands in front of them whichever library
 * has them: libgomp has no OMPT, and OMPT does not tell when a test of a lock has failed. A lock's
 * size differs between libraries, so each caller must reach its own.
 */
#include <otf2/OTF2_Definitions.h>

#include "runtime/core/polls.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/io/detours.h"
#include "runtime/openmp/locks.h"
#include "runtime/system/clock.h"

/* X(name, the macro that makes its wrapper, routine) */
#define ROUTINES(X, kind, suffix)                    \
    X(omp_set_##kind##suffix, SET, set_##kind)       \
    X(omp_unset_##kind##suffix, UNSET, unset_##kind) \
    X(omp_test_##kind##suffix, TEST, test_##kind)
#define LOCK_FUNCTIONS(X) \
    ROUTINES(X, lock, ) ROUTINES(X, lock, _) ROUTINES(X, nest_lock, ) ROUTINES(X, nest_lock, _)

struct routine {
    const char *name;
    struct region *region;
};

static struct routine set_lock = {"omp_set_lock"};
static struct routine unset_lock = {"omp_unset_lock"};
static struct routine test_lock = {"omp_test_lock"};
static struct routine set_nest_lock = {"omp_set_nest_lock"};
static struct routine unset_nest_lock = {"omp_unset_nest_lock"};
static struct routine test_nest_lock = {"omp_test_nest_lock"};

static void define_region(struct routine *routine)
{
    STORE(routine->region, region_named(REGION_OMP_LOCK, 0, routine->name, "", 0));
}

/* NULL if the call is not recorded. */
static struct thread *acquire_for(struct routine *routine, uintptr_t position)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return NULL;
    if (UNLIKELY(!LOAD(routine->region)))
        SHELTERED(define_region, routine);
    stack_check(thread, position);
    if (LIKELY(routine->region))
        return thread;
    thread_release(thread);
    return NULL;
}

/* Below its caller, so that a jump out of the routine closes it. */
static bool enter(struct thread *thread, const struct routine *routine, uintptr_t position,
                  uint64_t ticks)
{
    thread_advance(thread, ticks);
    return stack_enter(thread, (struct frame){.region = routine->region, .position = position - 1});
}

static void begin(struct routine *routine, uintptr_t position, const void *released)
{
    struct thread *thread = acquire_for(routine, position);
    if (!thread)
        return;
    if (enter(thread, routine, position, clock_ticks()) && released)
        lock_note_released(thread, (uintptr_t)released);
    thread_release(thread);
}

static void end(const struct routine *routine, uintptr_t position, const void *acquired)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return;
    if (thread->top > thread->frames && thread->top->region == LOAD(routine->region)) {
        thread_advance(thread, clock_ticks());
        if (acquired)
            lock_note_acquired(thread, (uintptr_t)acquired);
        stack_leave(thread);
    }
    thread_release(thread);
}

/* Failed tests merge as MPI's polls do, and with the one that succeeds they are a wait. */
static int test(struct routine *routine, uintptr_t position, int (*real)(void *), void *lock)
{
    struct thread *thread = acquire_for(routine, position);
    if (!thread)
        return real(lock);
    uint64_t start_ticks = clock_ticks();
    int result = real(lock);
    uint64_t end_ticks = clock_ticks();
    if (!result) {
        polls_add(thread, routine->region, start_ticks, end_ticks);
    } else if (enter(thread, routine, position, start_ticks)) {
        thread_advance(thread, end_ticks);
        lock_note_acquired(thread, (uintptr_t)lock);
        stack_leave(thread);
    }
    thread_release(thread);
    return result;
}

enum {
#define X(name, ...) FUNCTION_##name,
    LOCK_FUNCTIONS(X)
#undef X
        FUNCTIONS
};

static struct detour detours[FUNCTIONS];

#define HOLD(name, routine, released, acquired)                  \
    static void wrap_##name(void *lock)                          \
    {                                                            \
        begin(&(routine), HERE, released);                       \
        ((void (*)(void *))detours[FUNCTION_##name].real)(lock); \
        end(&(routine), HERE, acquired);                         \
    }

#define SET(name, routine) HOLD(name, routine, NULL, lock)
#define UNSET(name, routine) HOLD(name, routine, lock, NULL)
#define TEST(name, routine)                                                 \
    static int wrap_##name(void *lock)                                      \
    {                                                                       \
        return test(&(routine), HERE, detours[FUNCTION_##name].real, lock); \
    }

#define X(name, wrapper, routine) wrapper(name, routine)
LOCK_FUNCTIONS(X)
#undef X

static struct detour detours[FUNCTIONS] = {
#define X(name, ...) {#name, wrap_##name},
    LOCK_FUNCTIONS(X)
#undef X
};

void lock_routines_watch(void)
{
    detours_install(detours, FUNCTIONS, 1);
}
