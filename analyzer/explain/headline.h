/* The sentences on a run as a whole. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/explain/words.h"

/* One or two sentences on the whole run. */
char *explain_headline(const struct analysis *analysis);

/* "ocean (ranks 0-3) and ice (rank 4)". A long list is cut. */
char *programs_text(const struct run *run);

char *overhead_text(const struct run *run);

/* A sentence that says what the rate of reading or writing is. */
const char *rate_definition(const struct run *run);

/* " on the mean rank", " on rank 3", or nothing in a run of one. */
struct phrase mean_rank_text(const struct run *run, const struct program *program);
