/* Nominates the fixes that may be worth trying, from the sums of an analysis. */
#pragma once

#include "analyzer/fixes/coupling.h"
#include "analyzer/run/machine.h"

/* On process 0. Returns at most MOST_FIXES of struct fix, by kind and with the likeliest first. */
GArray *candidates_find(const struct analysis *analysis,
                        const struct machine_fault faults[FAULT_COUNT],
                        const struct coupling *coupling);
