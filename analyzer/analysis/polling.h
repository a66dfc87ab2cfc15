/* Loops of polls. The time between two polls may be work, or only a way to wait. */
#pragma once

#include "analyzer/analysis/analysis.h"

/* The longest call path that polls again and again, if its own time is notable; else NULL. */
const struct node *longest_poller(const struct analysis *analysis);
