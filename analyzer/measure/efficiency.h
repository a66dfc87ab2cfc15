/* What follows from the values alone: idle threads, where the time went, and POP's efficiencies. */
#pragma once

#include "analyzer/model/analysis.h"

void add_idle_threads(struct analysis *analysis);

/* After the totals. */
void measure_efficiency(struct analysis *analysis);
