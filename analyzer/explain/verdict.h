/* The verdict, and the names of the shares in the bar beside it. It tells the findings' story. */
#pragma once

#include "analyzer/explain/explanation.h"

char *verdict_text(const struct explanation *explanation);

/* NULL for a share that cannot occur in this run. */
const char *share_label(const struct analysis *analysis, enum activity_share share);

bool share_is_measured(const struct analysis *analysis, enum activity_share share);
