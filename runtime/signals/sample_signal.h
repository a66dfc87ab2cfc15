/* The signal by which samples arrive. It is ignored by default, and never queued. */
#pragma once

#include <signal.h>

#include "runtime/system/sys.h"

#define SAMPLE_SIGNAL SIGURG

/* A sample comes from a perf event, or from a timer with this value. */
enum { SAMPLE_TIMER_MARK = 0x5741544c };

static inline bool signal_is_sample(const siginfo_t *details)
{
    return details->si_code == POLL_IN ||
           (details->si_code == SI_TIMER && details->si_value.sival_int == SAMPLE_TIMER_MARK);
}

/* The kernel's part of a set. */
static inline uint64_t *signal_bits(const sigset_t *set)
{
    return (uint64_t *)set->__val;
}
