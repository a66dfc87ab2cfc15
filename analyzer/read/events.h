/* Reads each rank's events, alone, into the run's facts and the draft of its graph. */
#pragma once

#include "analyzer/graph/draft.h"
#include "analyzer/read/summaries.h"

/*
 * Reads this process's ranks. `summaries` is NULL unless they have given the profile already, and
 * `draft` if only the profile is wanted. All processes must call this.
 */
void events_read(struct run *run, const struct summaries *summaries, struct draft *draft);
