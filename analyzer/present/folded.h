/* Folded stacks, for a flame graph: a line for each call path, with its microseconds. */
#pragma once

#include <stdio.h>

#include "analyzer/analysis/analysis.h"

/* `ranks` is a list such as "0,8-15"; empty for all. */
void folded_write(FILE *out, const struct analysis *analysis, const char *ranks);
