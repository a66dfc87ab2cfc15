/*
 * The signal by which samples arrive is on loan from the program, which must not notice. It is
 * ignored by default and never queued, so it does no harm if it outlives its handler.
 *
 * A program that blocks all signals must still be sampled, so the signal stays unblocked, and is
 * shown as blocked whenever a witness is: a signal that nobody names. Since that lives in the
 * kernel's mask, it follows jumps, handlers and new threads. A program that tells the two apart, or
 * gives the signal a handler, has a use for it, and gets it back for good.
 */
#pragma once

#include <signal.h>

#include "runtime/system/sys.h"

#define SAMPLE_SIGNAL SIGURG
#define WITNESS_SIGNAL SIGSTKFLT

extern bool signal_is_on_loan;

typedef void sample_handler(siginfo_t *details, ucontext_t *context);

/*
 * In the shelter, where the two functions run too. `stop` must see to it that no more are sent.
 * Returns false if the signal is in use.
 */
bool loan_take(sample_handler *handler, void (*stop)(void));
void loan_return(void);

/* In the shelter. Ends the loan if the program has taken the signal unseen. */
void loan_check(void);

/* In the shelter, in the child of a fork. */
void loan_forget(void);

/* In the shelter: lets the signal reach this thread, unless that has blocked it by name. */
void loan_reach_thread(void);

bool loan_is_handler(const void *handler);

/* A sample comes from a perf event, or from a timer with this value. */
enum { SAMPLE_TIMER_MARK = 0x5741544c };

static inline bool loan_is_sample(const siginfo_t *details)
{
    return details->si_code == POLL_IN ||
           (details->si_code == SI_TIMER && details->si_value.sival_int == SAMPLE_TIMER_MARK);
}

/* The kernel's part of a set. */
static inline uint64_t *signal_bits(const sigset_t *set)
{
    return (uint64_t *)set->__val;
}

/* A mask as the program is to see it. */
static inline uint64_t loan_show_mask(uint64_t mask)
{
    return mask & SIGNAL_BIT(WITNESS_SIGNAL) ? mask | SIGNAL_BIT(SAMPLE_SIGNAL)
                                             : mask & ~SIGNAL_BIT(SAMPLE_SIGNAL);
}
