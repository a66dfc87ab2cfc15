/* Which locations a timeline draws, when it cannot draw them all. */
#pragma once

#include "analyzer/timeline/atlas.h"

enum { MOST_ROWS = 128, MOST_LISTED_ROWS = 256 };

/*
 * Of uint32_t, sorted. With a list of ranks, their threads. With an empty one, the locations of
 * these moments, and then the busiest and the idlest.
 */
GArray *rows_choose(const struct atlas *atlas, const char *ranks, const GArray *moments);

/* How many there are to choose from. */
uint64_t rows_count(const struct atlas *atlas, const char *ranks);
