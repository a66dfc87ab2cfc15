/*
 * Calls that a signal would cut short, and that the kernel does not restart. While the thread is
 * sampled they run with the signal blocked, and their time is added to its samples.
 */
#pragma once

#include <stdint.h>

/* The program goes on at this position. If it has left a sleep by that, samples come again. */
void sleeps_land(uintptr_t position);
