/* Reads where a rank stopped, and what it was waiting for. */
#pragma once

#include "analyzer/read/summaries.h"

/* `nodes` holds the tree's node for each of the rank's. */
void stops_read(const struct summary *summary, GHashTable *nodes, struct run *run);
