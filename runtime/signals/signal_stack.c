#include "runtime/signals/signal_stack.h"

#include <signal.h>
#include <sys/mman.h>

#include "runtime/core/interpose.h"
#include "runtime/core/memory.h"

/* A handler of the program's runs here too, if it asks for an alternate stack and has none. */
enum { STACK_BYTES = 512 << 10, SAMPLE_BYTES = 512 };

static THREAD_LOCAL stack_t own;
static THREAD_LOCAL void (*stop_samples)(void);

static stack_t present_stack(void)
{
    stack_t stack = {0};
    SYS(sigaltstack, NULL, &stack);
    return stack;
}

void signal_stack_install(void **space, void (*stop)(void))
{
    stop_samples = stop;
    if (!*space && (*space = pages_create(STACK_BYTES)))
        SYS(mprotect, *space, PAGE_BYTES, PROT_NONE);
    own = (stack_t){.ss_sp = *space, .ss_size = *space ? STACK_BYTES : 0};
    if (own.ss_size && !present_stack().ss_size)
        SYS(sigaltstack, &own, NULL);
}

void signal_stack_remove(void)
{
    if (own.ss_size && present_stack().ss_sp == own.ss_sp)
        SYS(sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
    own.ss_size = 0;
}

void signal_stack_keep(ucontext_t *context)
{
    if (own.ss_size && !context->uc_stack.ss_size)
        context->uc_stack = own;
}

static bool is_too_small(const stack_t *stack)
{
    return !(stack->ss_flags & SS_DISABLE) && stack->ss_size < SIGNAL_FRAME_BYTES + SAMPLE_BYTES;
}

bool signal_stack_is_too_small(void)
{
    stack_t stack = present_stack();
    return is_too_small(&stack);
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *before)
{
    bool is_sampled = own.ss_size != 0;
    if (is_sampled && stack && is_too_small(stack))
        stop_samples();
    int result = REAL(sigaltstack)(stack, before);
    if (result == 0 && before && before->ss_sp && before->ss_sp == own.ss_sp)
        *before = (stack_t){.ss_flags = SS_DISABLE};
    if (is_sampled && stack && !present_stack().ss_size)
        SYS(sigaltstack, &own, NULL);
    return result;
}
