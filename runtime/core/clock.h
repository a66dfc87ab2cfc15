/*
 * The runtime's clock: the time-stamp counter where it is invariant, else CLOCK_MONOTONIC_RAW.
 * All arithmetic in the runtime is on integers, so the program's floating-point flags stay its own.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "runtime/format/records.h"

extern bool clock_is_counter;

void clock_init(void);
uint64_t clock_ns(clockid_t clock);
struct clock_reading clock_read_all(void);

/* Converts by the rate seen since clock_init. */
uint64_t clock_ticks_to_ns(uint64_t ticks);

static inline uint64_t clock_counter(void)
{
    return __builtin_ia32_rdtsc();
}

static inline uint64_t clock_ticks(void)
{
    return __builtin_expect(clock_is_counter, 1) ? clock_counter() : clock_ns(CLOCK_MONOTONIC_RAW);
}
