/* Fills the analysis from the ranks' summaries: profile, traffic, files, usage, samples and stops.
 */
#pragma once

#include "analyzer/read/summaries.h"

/* Less time than this outside all functions is the loader's, and is not shown. */
static const double LEAST_OUTSIDE_SHARE = 0.01;

/* Only process 0 needs more than each rank's facts. */
void profile_read(const struct summaries *summaries, struct analysis *analysis);

/* The parts that have files of their own. `nodes` holds the tree's node for each of the rank's. */
void samples_read(const struct summary *summary, struct analysis *analysis);
void stops_read(const struct summary *summary, GHashTable *nodes, struct analysis *analysis);
