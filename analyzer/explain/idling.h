/* Findings on code that runs while the OpenMP workers idle. */
#pragma once

#include "analyzer/explain/stakes.h"

void find_idle_threads(struct detective *detective, const struct node *node);
