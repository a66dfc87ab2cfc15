/*
 * The runtime's clock: the processor's counter where it is invariant, else CLOCK_MONOTONIC_RAW.
 * All arithmetic in the runtime is on integers, so the program's floating-point flags stay its own.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "arch.h"
#include "runtime/format/records.h"

extern bool clock_is_counter;

void clock_init(void);

/* 0 if there is no such clock. */
uint64_t clock_ns(clockid_t clock);
struct clock_reading clock_read_all(void);

/* Converts by the rate seen since clock_init. */
uint64_t clock_ticks_to_ns(uint64_t ticks);

static inline uint64_t clock_ticks(void)
{
    return __builtin_expect(clock_is_counter, 1) ? arch_counter() : clock_ns(CLOCK_MONOTONIC_RAW);
}

/* The kernel's clocks of another's CPU time: a process's, and a thread's. */
static inline clockid_t clock_of_process(pid_t pid)
{
    return (clockid_t)(~(unsigned)pid << 3 | 2);
}

static inline clockid_t clock_of_thread(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

/* These two count the kernel's ticks that met the thread: all, and those in user mode. */
static inline clockid_t clock_of_both_modes(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 4);
}

static inline clockid_t clock_of_user_mode(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 5);
}
