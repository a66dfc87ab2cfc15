/* Jumps and exceptions leave functions without their exit hooks. These wrappers close the frames.
 */
#include <setjmp.h>

#include "runtime/core/clock.h"
#include "runtime/core/interpose.h"
#include "runtime/core/stack.h"

enum { JUMP_STACK_POINTER = 6, POINTER_ROTATION = 17 };

void *__cxa_begin_catch(void *exception);
_Noreturn void __longjmp_chk(sigjmp_buf target, int value);

/* `depth` is how many frames were open where the program goes on, or SIZE_MAX if that is not known.
 */
static void land(uintptr_t position, size_t depth)
{
    struct thread *thread = current_thread;
    if (thread->activity == THREAD_IN_CALL && thread->outcall.position <= position)
        thread->activity = THREAD_FREE;
    if (thread->activity != THREAD_FREE || !(thread = thread_acquire()))
        return;
    const struct frame *alive = thread->top;
    while (alive->position < position || ((size_t)(alive - thread->frames) > depth &&
                                          alive->token && alive->region->kind == REGION_FUNCTION))
        alive--;
    stack_unwind_to(thread, alive, clock_ticks());
    thread_release(thread);
}

EXPORT void *__cxa_begin_catch(void *exception)
{
    land((uintptr_t)__builtin_dwarf_cfa(), SIZE_MAX);
    return REAL(__cxa_begin_catch)(exception);
}

/* glibc keeps the stack pointer scrambled with a secret from the thread's control block. */
static uintptr_t position_of(const struct __jmp_buf_tag *target)
{
    uintptr_t secret;
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    uintptr_t word = target->__jmpbuf[JUMP_STACK_POINTER];
    return (word >> POINTER_ROTATION | word << (64 - POINTER_ROTATION)) ^ secret;
}

static struct landing *landing_for(struct thread *thread, const void *target)
{
    return &thread->landings[hash_mix(0, (uintptr_t)target) % LENGTH(thread->landings)];
}

static void jump_to(const struct __jmp_buf_tag *target)
{
    const struct landing *landing = landing_for(current_thread, target);
    land(position_of(target), landing->target == target ? landing->depth : SIZE_MAX);
}

#define LONGJMP(name)                              \
    EXPORT void name(sigjmp_buf target, int value) \
    {                                              \
        jump_to(target);                           \
        REAL(name)(target, value);                 \
        __builtin_unreachable();                   \
    }

LONGJMP(longjmp)
LONGJMP(_longjmp)
LONGJMP(siglongjmp)
LONGJMP(__longjmp_chk)

/* Functions inlined into setjmp's caller share its stack position, so the depth is noted too. */
__attribute__((used)) static void *note_landing(const void *target, int which)
{
    struct thread *thread = current_thread;
    if (thread->activity == THREAD_FREE)
        *landing_for(thread, target) = (struct landing){target, thread->top - thread->frames};
    return which ? (void *)REAL(__sigsetjmp) : (void *)REAL(_setjmp);
}

/* setjmp must see its caller's own registers and stack, so these end in a jump. */
#define SETJMP(name, which)                                                                    \
    __asm__(".text; .globl " #name "; .type " #name ", @function\n" #name ": .cfi_startproc\n" \
            "push %rdi; push %rsi; push %rsi; .cfi_adjust_cfa_offset 24\n"                     \
            "mov $" #which ", %esi; call note_landing\n"                                       \
            "pop %rsi; pop %rsi; pop %rdi; .cfi_adjust_cfa_offset -24\n"                       \
            "jmp *%rax; .cfi_endproc; .size " #name ", . - " #name)

SETJMP(_setjmp, 0);
SETJMP(__sigsetjmp, 1);
