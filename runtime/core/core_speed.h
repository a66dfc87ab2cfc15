/*
 * How fast the calling thread's core runs, by a fixed loop of a microsecond. A lower clock rate and
 * another hardware thread on the same core both show in it, and neither shows in any CPU time.
 */
#pragma once

#include "runtime/format/records.h"

struct speed_watch {
    uint64_t last_ticks;
    uint64_t resting_until;
};

/* Runs the loop if some milliseconds have passed since it last did. */
void core_speed_note(struct schedule_record *record, struct speed_watch *watch, uint64_t now);
