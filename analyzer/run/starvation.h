/* Ranks that had work to do and no core to do it on. What they lost is a lower bound. */
#pragma once

#include "analyzer/run/core_uses.h"
#include "analyzer/run/faults.h"

/* Leaves the fault empty if there is none. */
void starvation_find(const struct run *run, const struct core_uses *uses,
                     struct machine_fault *fault);
