/* The text's tables of time by function and by line. */
#pragma once

#include "analyzer/analysis/analysis.h"

/* Without hooks, it has what the samples tell of each function. */
void append_functions(GString *text, const struct analysis *analysis);

/* What else they tell, if there are any. */
void append_samples(GString *text, const struct analysis *analysis);
