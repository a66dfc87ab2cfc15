/* The rank's part in measuring energy: it only makes room for the records of its monitor. */
#pragma once

#include "runtime/attendant/energy_plan.h"

/* In the shelter, before the monitor starts. A node without counters gets no room. */
void energy_prepare(struct energy_plan *plan);
