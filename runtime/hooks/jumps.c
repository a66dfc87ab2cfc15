/*
 * Jumps and exceptions leave functions without their exit hooks. These wrappers close the frames.
 */
#include <setjmp.h>

#include "runtime/arch/thunks.h"
#include "runtime/core/dynamic.h"
#include "runtime/core/interpose.h"
#include "runtime/core/modules.h"
#include "runtime/core/objects.h"
#include "runtime/core/ranges.h"
#include "runtime/core/recovery.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/hooks/coroutines.h"
#include "runtime/sampling/frame_rules.h"
#include "runtime/sampling/sleeps.h"
#include "runtime/system/clock.h"

enum { NEW_CONTEXT_BYTES = 128 };

void *__cxa_begin_catch(void *exception);
_Noreturn void __longjmp_chk(sigjmp_buf target, int value);

static struct landing *landing_for(struct thread *thread, const void *target)
{
    return &thread->landings[hash_mix(0, (uintptr_t)target) % LENGTH(thread->landings)];
}

/* The program goes on at `position`, by a jump to a context or, if that is NULL, in a catch. */
static void land(const void *context, bool is_new, uintptr_t from, uintptr_t position)
{
    sleeps_land(position);
    recovery_land(thread_self(), position);
    struct thread *thread =
        thread_activity(thread_self()) == THREAD_FREE ? thread_acquire(from) : NULL;
    if (!thread)
        return;
    if (context && !coroutines_follow_jump(thread, context, is_new, from, position)) {
        thread_release(thread);
        return;
    }
    const struct landing *landing = landing_for(thread, context);
    size_t depth = context && landing->target == context ? landing->depth : SIZE_MAX;
    const struct frame *alive = thread->top;
    while (alive->position < position ||
           ((size_t)(alive - thread->frames) > depth && alive->position != UINTPTR_MAX &&
            alive->token && alive->region->kind == REGION_FUNCTION))
        alive--;
    ranges_unwind_to(thread, alive, clock_ticks());
    thread_release(thread);
}

/* Plug-ins may each bring a C++ library. The caller's is the one that handles its exceptions. */
static void *find_begin_catch(uintptr_t caller)
{
    struct frame_rules rules;
    struct object library;
    if (!frame_rules_find(caller - 1, &rules) || !rules.personality)
        return NULL;
    void *personality =
        rules.is_personality_indirect ? *(void **)rules.personality : (void *)rules.personality;
    return object_find((uintptr_t)personality, &library)
               ? dynamic_symbol(library.map, "__cxa_begin_catch")
               : NULL;
}

static void *begin_catch_for(uintptr_t caller)
{
    static THREAD_LOCAL struct known_catch {
        uint64_t key;
        void *function;
    } known_catches[4];
    uint64_t key = hash_mix(modules_unload_count(), caller);
    struct known_catch *known = &known_catches[key % LENGTH(known_catches)];
    if (known->key == key)
        return known->function;
    void *function = SHELTERED(find_begin_catch, caller);
    STORE(known->key, 0);
    STORE(known->function, function);
    STORE(known->key, key);
    return function;
}

EXPORT void *__cxa_begin_catch(void *exception)
{
    land(NULL, false, HERE, HERE);
    void *(*begin)(void *) = begin_catch_for((uintptr_t)__builtin_return_address(0));
    return (begin ? begin : REAL(__cxa_begin_catch))(exception);
}

EXPORT int setcontext(const ucontext_t *target)
{
    uintptr_t position = arch_context_position(target);
    uintptr_t stack = (uintptr_t)target->uc_stack.ss_sp;
    /* Only makecontext needs the stack to be given; it starts at the top. */
    land(target, stack + target->uc_stack.ss_size - position < NEW_CONTEXT_BYTES, HERE, position);
    return REAL(setcontext)(target);
}

#define LONGJMP(name)                                          \
    EXPORT void name(sigjmp_buf target, int value)             \
    {                                                          \
        land(target, false, HERE, arch_jump_position(target)); \
        REAL(name)(target, value);                             \
        __builtin_unreachable();                               \
    }

LONGJMP(longjmp)
LONGJMP(_longjmp)
LONGJMP(siglongjmp)
LONGJMP(__longjmp_chk)

/*
 * For the wrappers of setjmp and getcontext, which go on to the function that this returns.
 * Functions inlined into their caller share its stack position, so the depth is noted too.
 */
void *jumps_note_landing(const void *target, int saver, uintptr_t position)
{
    struct thread *thread = thread_self();
    if (thread_activity(thread) == THREAD_FREE)
        *landing_for(thread, target) = (struct landing){target, thread->top - thread->frames};
    if (thread->coroutines.is_running && (thread = thread_acquire(position))) {
        coroutines_note_context(thread, target, position);
        thread_release(thread);
    }
    return saver == SAVER_SETJMP      ? (void *)REAL(_setjmp)
           : saver == SAVER_SIGSETJMP ? (void *)REAL(__sigsetjmp)
                                      : (void *)REAL(getcontext);
}
