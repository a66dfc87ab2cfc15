/* The monitor's readings of each thread's schedule, which are all that a killed rank leaves. */
#pragma once

#include "runtime/attendant/board.h"

void roll_call_take(const struct board *board);
