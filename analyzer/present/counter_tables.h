/* The text's table of counters by function: those of `--counters`, or another tool's. */
#pragma once

#include "analyzer/analysis/analysis.h"

void append_counters(GString *text, const struct analysis *analysis);
