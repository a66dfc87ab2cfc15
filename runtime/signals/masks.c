/* The wrappers of the calls that block signals and wait for them. See loan.h. */
#include <sys/signalfd.h>

#include "runtime/core/interpose.h"
#include "runtime/core/stack.h"
#include "runtime/signals/loan.h"

typedef int mask_function(int how, const sigset_t *set, sigset_t *before);

static int change_mask(mask_function *change, int how, const sigset_t *set, sigset_t *before)
{
    if (LOAD(signal_is_on_loan) && set && loan_show_mask(*signal_bits(set)) != *signal_bits(set))
        loan_return();
    if (!LOAD(signal_is_on_loan))
        return change(how, set, before);
    sigset_t wanted = {0};
    if (set) {
        /* In a handler on the program's own signal stack, a sample may not fit. */
        bool must_block = how != SIG_BLOCK && span_holds(stack_of_signals(), HERE);
        bool is_listed = how == SIG_UNBLOCK ? !must_block : must_block;
        *signal_bits(&wanted) = (*signal_bits(set) & ~SIGNAL_BIT(SAMPLE_SIGNAL)) |
                                (is_listed ? SIGNAL_BIT(SAMPLE_SIGNAL) : 0);
    }
    int result = change(how, set ? &wanted : NULL, before);
    if (result == 0 && before)
        *signal_bits(before) = loan_show_mask(*signal_bits(before));
    return result;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    return change_mask(REAL(sigprocmask), how, set, before);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    return change_mask(REAL(pthread_sigmask), how, set, before);
}

EXPORT int sigpending(sigset_t *set)
{
    int result = REAL(sigpending)(set);
    if (result == 0 && LOAD(signal_is_on_loan))
        *signal_bits(set) &= ~SIGNAL_BIT(SAMPLE_SIGNAL);
    return result;
}

/* What is read from such a descriptor cannot be sifted. */
EXPORT int signalfd(int descriptor, const sigset_t *set, int flags)
{
    if (*signal_bits(set) & SIGNAL_BIT(SAMPLE_SIGNAL))
        loan_return();
    return REAL(signalfd)(descriptor, set, flags);
}

/* A sample is pending only if the signal was blocked unseen, and then is so before the wait. */
static int await_signal(const sigset_t *set, siginfo_t *details, const struct timespec *timeout)
{
    siginfo_t own_details;
    details = details ? details : &own_details;
    int signal;
    do
        signal = REAL(sigtimedwait)(set, details, timeout);
    while (signal == SAMPLE_SIGNAL && signal_is_sample(details) && LOAD(signal_is_on_loan));
    return signal;
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *details, const struct timespec *timeout)
{
    return await_signal(set, details, timeout);
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *details)
{
    return LOAD(signal_is_on_loan) ? await_signal(set, details, NULL)
                                   : REAL(sigwaitinfo)(set, details);
}

EXPORT int sigwait(const sigset_t *set, int *signal)
{
    if (!LOAD(signal_is_on_loan) || !(*signal_bits(set) & SIGNAL_BIT(SAMPLE_SIGNAL)))
        return REAL(sigwait)(set, signal);
    int found;
    while ((found = await_signal(set, NULL, NULL)) < 0)
        if (errno != EINTR)
            return errno;
    *signal = found;
    return 0;
}
