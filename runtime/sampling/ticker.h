/*
 * Signals a thread as it uses CPU time. A timer rides on the kernel's tick, and costs next to
 * nothing. A perf event can be faster than the tick, but needs an interrupt for each signal and is
 * set anew at each switch of threads; in a virtual machine each of those takes tens of
 * microseconds.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct ticker {
    void *mapping; /* keeps the perf event alive without a descriptor */
    int timer;     /* the kernel's id plus one */
};

/* For the calling thread. */
void ticker_start(struct ticker *ticker, uint32_t hz, int signal);

/* Signals another thread when it next runs. */
void ticker_signal_once(pid_t tid, int signal);

/* Any thread may call this, and more than once. */
void ticker_stop(struct ticker *ticker);
