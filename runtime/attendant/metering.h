/*
 * The monitor's reading of energy. Of a node's monitors, one reads the counters in sysfs, and one
 * for each set of GPUs that ranks see reads those. When its rank ends, another takes over.
 */
#pragma once

#include "runtime/attendant/board.h"

/* Reads the counters, if that falls to this monitor. */
void metering_read(char *const *plan, const struct board *board);

/* Reads them for the last time, and leaves them to others. It may be called again. */
void metering_end(void);
