/* Joins the ranks' summaries into the experiment's, and writes the OTF2 definitions. */
#pragma once

#include "runtime/writer/common.h"

/* `summaries` holds their paths, by rank. The summary file comes last. */
bool merge_ranks(const char *experiment, const GPtrArray *summaries, GError **error);
