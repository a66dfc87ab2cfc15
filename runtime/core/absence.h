/*
 * The time for which the calling thread was kept from its core, by its clock of CPU time. A reading
 * costs a system call or two, so it is taken only once in a period.
 */
#pragma once

#include <stdint.h>

/* The last reading. */
struct absence {
    uint64_t ticks; /* just after it */
    uint64_t cpu_ns;
    long sleeps;
};

/* Shorter than the scheduler's turns. */
uint64_t absence_period_ticks(void);

/* From the last reading until `now`, which has only just been. It is 0 if the thread has slept. */
uint64_t absence_read(struct absence *last, uint64_t now);
