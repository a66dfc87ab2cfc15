/* The sentences on a run as a whole. */
#pragma once

#include "analyzer/analysis/analysis.h"

/* One or two sentences on the whole run. */
char *explain_headline(const struct analysis *analysis);

/* "ocean (ranks 0-3) and ice (rank 4)". A long list is cut. */
char *programs_text(const struct run *run);

char *overhead_text(const struct run *run);
