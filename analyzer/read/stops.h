/* Reads where a rank stopped, and what it was waiting for. */
#pragma once

#include "analyzer/read/summaries.h"

/* `paths` is from summary_paths. */
void stops_read(const struct summary *summary, GHashTable *paths, struct run *run);
