/* Joins the ranks' summaries into the experiment's, and writes the OTF2 definitions. */
#pragma once

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

/* `summaries` holds their paths, by rank. The summary file comes last. */
bool merge_ranks(const char *experiment, const GPtrArray *summaries, GError **error);
