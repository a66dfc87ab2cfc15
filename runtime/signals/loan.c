#include "runtime/signals/loan.h"

#include "runtime/core/interpose.h"
#include "runtime/core/monitor.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/signals/signal_stack.h"

bool signal_is_on_loan;

static sample_handler *take_sample;
static void (*stop_samples)(void);

/* One from elsewhere is to be ignored, unless the program has it blocked, and may wait for it. */
static void pass_on(siginfo_t *details, ucontext_t *context)
{
    if (!(*signal_bits(&context->uc_sigmask) & SIGNAL_BIT(WITNESS_SIGNAL)))
        return;
    loan_return();
    *signal_bits(&context->uc_sigmask) |= SIGNAL_BIT(SAMPLE_SIGNAL);
    long tid = SYS(gettid);
    if (details->si_code == SI_TKILL)
        SYS(rt_tgsigqueueinfo, BOARD.pid, tid, SAMPLE_SIGNAL, details);
    else if (SYS(rt_sigqueueinfo, BOARD.pid, SAMPLE_SIGNAL, details) < 0)
        SYS(kill, BOARD.pid, SAMPLE_SIGNAL);
}

static void receive(siginfo_t *details, ucontext_t *context)
{
    if (signal_is_sample(details))
        take_sample(details, context);
    else
        pass_on(details, context);
    signal_stack_keep(context);
}

static void on_signal(int signal, siginfo_t *details, void *context)
{
    SHELTERED(receive, details, context);
}

bool loan_is_handler(const void *handler)
{
    return handler == (const void *)on_signal;
}

static void *present_handler(void)
{
    struct sigaction action = {0};
    LIBC(sigaction)(SAMPLE_SIGNAL, NULL, &action);
    return (void *)action.sa_handler;
}

bool loan_take(sample_handler *handler, void (*stop)(void))
{
    if (present_handler() != (void *)SIG_DFL)
        return false;
    take_sample = handler;
    stop_samples = stop;
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    *signal_bits(&action.sa_mask) = SHELTER_SIGNALS;
    LIBC(sigaction)(SAMPLE_SIGNAL, &action, NULL);
    STORE(signal_is_on_loan, true);
    return true;
}

/* Going back to the default drops the samples that are pending. */
static void restore(bool keeps_handler)
{
    struct sigaction ours;
    if (!loan_is_handler(present_handler()))
        return;
    LIBC(sigaction)(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    if (keeps_handler)
        LIBC(sigaction)(SAMPLE_SIGNAL, &ours, NULL);
    if (*shelter_outer_mask() & SIGNAL_BIT(WITNESS_SIGNAL))
        *shelter_outer_mask() |= SIGNAL_BIT(SAMPLE_SIGNAL);
}

/* Other threads may still owe the signal its block, which the handler pays when one comes. */
static void end_loan(void)
{
    /* The child of a vfork shares this memory, but has handlers of its own. */
    bool is_recorded = SYS(getpid) == BOARD.pid;
    if (is_recorded && EXCHANGE(signal_is_on_loan, false))
        state_add_text(TEXT_NOTICE,
                       "The program took SIGURG for itself, so sampling stopped there");
    if (is_recorded) {
        stop_samples();
        signal_stack_let_handlers_ask();
    }
    restore(is_recorded);
}

void loan_return(void)
{
    if (LOAD(signal_is_on_loan))
        SHELTERED(end_loan);
}

void loan_check(void)
{
    if (LOAD(signal_is_on_loan) && !loan_is_handler(present_handler()))
        end_loan();
}

void loan_forget(void)
{
    STORE(signal_is_on_loan, false);
    restore(false);
}

void loan_reach_thread(void)
{
    if (*shelter_outer_mask() & SIGNAL_BIT(WITNESS_SIGNAL) && interpose_precedes_libc())
        *shelter_outer_mask() &= ~SIGNAL_BIT(SAMPLE_SIGNAL);
}
