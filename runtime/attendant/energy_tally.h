/* Turns the readings of counters that may wrap, stall or be reset into a record of their sum. */
#pragma once

#include <stdbool.h>

#include "runtime/format/energy.h"

enum { MOST_DIALS = 32 };

struct energy_tally {
    struct energy_record *record; /* has the count of dials as `devices`, and their `update_ns` */
    uint64_t most_watts;          /* of one dial; a greater step is a reset */
    uint64_t ranges[MOST_DIALS];  /* at which each wraps, in microjoules; 0 if it does not */

    uint64_t values[MOST_DIALS];
    struct clock_reading since;
    uint64_t spacing_ticks;
};

/* `microjoules` has each dial's value. */
void energy_tally_add(struct energy_tally *tally, const uint64_t *microjoules,
                      struct clock_reading now);
