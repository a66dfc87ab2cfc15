/* Reads where a rank stopped, and what it was waiting for. */
#pragma once

#include "analyzer/read/sharing.h"
#include "analyzer/read/summaries.h"

/* `paths` is from summary_paths, and `sharing` may be NULL. */
void stops_read(const struct summary *summary, GHashTable *paths, const struct sharing *sharing,
                struct run *run);
