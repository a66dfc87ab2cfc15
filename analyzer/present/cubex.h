/* An analysis as a Cube file, with Scalasca's names for the metrics. */
#pragma once

#include <stdio.h>

#include "analyzer/analysis/analysis.h"

void cubex_write(FILE *out, const struct analysis *analysis);
