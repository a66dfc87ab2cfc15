/* Jumps and exceptions leave functions without their exit hooks. These wrappers close the frames.
 */
#include <setjmp.h>

#include "runtime/core/interpose.h"
#include "runtime/core/recovery.h"
#include "runtime/core/stack.h"
#include "runtime/hooks/coroutines.h"
#include "runtime/sampling/sleeps.h"
#include "runtime/system/clock.h"

void *__cxa_begin_catch(void *exception);
_Noreturn void __longjmp_chk(sigjmp_buf target, int value);

/* `depth` is how many frames were open where the program goes on, or SIZE_MAX if that is not known.
 */
static void land(uintptr_t from, uintptr_t position, size_t depth)
{
    sleeps_land(position);
    recovery_land(thread_self(), position);
    struct thread *thread =
        thread_activity(thread_self()) == THREAD_FREE ? thread_acquire(from) : NULL;
    if (!thread)
        return;
    if (!coroutines_follow_jump(thread, from, position)) {
        thread_release(thread);
        return;
    }
    const struct frame *alive = thread->top;
    while (alive->position < position ||
           ((size_t)(alive - thread->frames) > depth && alive->position != UINTPTR_MAX &&
            alive->token && alive->region->kind == REGION_FUNCTION))
        alive--;
    stack_unwind_to(thread, alive, clock_ticks());
    thread_release(thread);
}

EXPORT void *__cxa_begin_catch(void *exception)
{
    land(HERE, HERE, SIZE_MAX);
    return REAL(__cxa_begin_catch)(exception);
}

EXPORT int setcontext(const ucontext_t *target)
{
    land(HERE, arch_context_position(target), SIZE_MAX);
    return REAL(setcontext)(target);
}

static struct landing *landing_for(struct thread *thread, const void *target)
{
    return &thread->landings[hash_mix(0, (uintptr_t)target) % LENGTH(thread->landings)];
}

static void jump_to(const struct __jmp_buf_tag *target, uintptr_t from)
{
    const struct landing *landing = landing_for(thread_self(), target);
    land(from, arch_jump_position(target), landing->target == target ? landing->depth : SIZE_MAX);
}

#define LONGJMP(name)                              \
    EXPORT void name(sigjmp_buf target, int value) \
    {                                              \
        jump_to(target, HERE);                     \
        REAL(name)(target, value);                 \
        __builtin_unreachable();                   \
    }

LONGJMP(longjmp)
LONGJMP(_longjmp)
LONGJMP(siglongjmp)
LONGJMP(__longjmp_chk)

/*
 * For the wrappers of setjmp, which go on to the function that this returns. Functions inlined into
 * setjmp's caller share its stack position, so the depth is noted too.
 */
void *jumps_note_landing(const void *target, bool saves_mask)
{
    struct thread *thread = thread_self();
    if (thread_activity(thread) == THREAD_FREE)
        *landing_for(thread, target) = (struct landing){target, thread->top - thread->frames};
    return saves_mask ? (void *)REAL(__sigsetjmp) : (void *)REAL(_setjmp);
}
