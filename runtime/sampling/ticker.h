/*
 * Signals a thread as it uses CPU time. A timer rides on the kernel's tick, and costs next to
 * nothing. A perf event can be faster than the tick, but needs an interrupt for each signal and is
 * set anew at each switch of threads; in a virtual machine each of those takes tens of
 * microseconds.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct ticker {
    void *mapping; /* keeps the perf event alive without a descriptor */
    int timer;     /* the kernel's id plus one */
};

/*
 * For the calling thread. One that sleeps often may keep time with the tick, which would then meet
 * it at the same point of its work every time. It gets a perf event.
 */
void ticker_start(struct ticker *ticker, uint32_t hz, int signal, bool sleeps_often);

/* Whether a timer is as good as a perf event, for a thread that keeps running. */
bool ticker_has_choice(uint32_t hz);

/* Signals another thread when it next runs. */
void ticker_signal_once(pid_t tid, int signal);

/* Any thread may call this, and more than once. */
void ticker_stop(struct ticker *ticker);
