/*
 * The signal of samples is on loan from the program, which must not notice.
 *
 * A program that blocks all signals must still be sampled, so the signal stays unblocked, and is
 * shown as blocked whenever a witness is: a signal that nobody names. Since that lives in the
 * kernel's mask, it follows jumps, handlers and new threads. A program that tells the two apart, or
 * gives the signal a handler, has a use for it, and gets it back for good.
 */
#pragma once

#include "runtime/signals/sample_signal.h"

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

/* A mask as the program is to see it. */
static inline uint64_t loan_show_mask(uint64_t mask)
{
    return mask & SIGNAL_BIT(WITNESS_SIGNAL) ? mask | SIGNAL_BIT(SAMPLE_SIGNAL)
                                             : mask & ~SIGNAL_BIT(SAMPLE_SIGNAL);
}
