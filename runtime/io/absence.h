/* The time for which a thread had no core, found at a cost of two system calls now and then. */
#pragma once

#include <stdint.h>

/* The last reading. */
struct absence {
    uint64_t ticks;
    uint64_t wall_ns;
    uint64_t cpu_ns;
    long sleeps;
};

/*
 * About how much of the time from `start_ticks` until now the calling thread was kept from its
 * core. It is 0 for short times, if the thread has slept, and unless it asked shortly before too.
 */
uint64_t absence_ticks(struct absence *last, uint64_t start_ticks, uint64_t now);
