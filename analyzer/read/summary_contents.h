/* Reads the ranks' summaries into the run: profile, traffic, files, usage, samples and stops. */
#pragma once

#include "analyzer/read/summaries.h"

/* Only process 0 needs more than each rank's facts. */
void summary_contents_read(const struct summaries *summaries, struct run *run);
