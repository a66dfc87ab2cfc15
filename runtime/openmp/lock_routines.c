/*
 * OpenMP's lock routines, for C and Fortran. The runtime stands in front of them whichever library
 * has them: libgomp has no OMPT, and OMPT does not tell when a test of a lock has failed.
 */
#include <otf2/OTF2_Definitions.h>

#include "runtime/core/interpose.h"
#include "runtime/core/polls.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/openmp/locks.h"
#include "runtime/system/clock.h"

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

#define HOLD(name, routine, released, acquired) \
    EXPORT void name(void *lock)                \
    {                                           \
        begin(&(routine), HERE, released);      \
        REAL(name)(lock);                       \
        end(&(routine), HERE, acquired);        \
    }

#define TEST(name, routine)                              \
    EXPORT int name(void *lock)                          \
    {                                                    \
        return test(&(routine), HERE, REAL(name), lock); \
    }

/* A process may hold two OpenMP libraries, and a lock must be made by the one that gets to set it.
 */
#define PASS_ON(name)            \
    EXPORT void name(void *lock) \
    {                            \
        REAL(name)(lock);        \
    }

#define ROUTINES(kind, suffix)                               \
    PASS_ON(omp_init_##kind##suffix)                         \
    PASS_ON(omp_destroy_##kind##suffix)                      \
    HOLD(omp_set_##kind##suffix, set_##kind, NULL, lock)     \
    HOLD(omp_unset_##kind##suffix, unset_##kind, lock, NULL) \
    TEST(omp_test_##kind##suffix, test_##kind)

ROUTINES(lock, )
ROUTINES(lock, _)
ROUTINES(nest_lock, )
ROUTINES(nest_lock, _)
