/* Findings on work that is spread unevenly over ranks, threads or time. */
#pragma once

#include "analyzer/explain/stakes.h"

/* Marks the call paths that it names as causes. */
void find_imbalances(struct detective *detective);
