/*
 * Calls that sleep, or wait for a child. While the thread is sampled their time is added to its
 * samples, and they run with the signal blocked, which would cut most of them short.
 */
#pragma once

#include <stdint.h>

/* The program goes on at this position. If it has left a sleep by that, samples come again. */
void sleeps_land(uintptr_t position);
