/*
 * Ranks on which the same work is slower throughout: all their longer functions have the usual
 * numbers of calls, they send and receive what some other rank does, and each function takes longer
 * by about one ratio. Time off the core does not count.
 */
#pragma once

#include "analyzer/run/core_uses.h"
#include "analyzer/run/faults.h"

/* Leaves the fault empty if there is none. */
void slowness_find(const struct run *run, const struct ledger *values, const struct core_uses *uses,
                   struct machine_fault *fault);
