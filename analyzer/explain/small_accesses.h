/* File I/O whose time is that of very many tiny reads or writes. */
#pragma once

#include "analyzer/analysis/analysis.h"

/*
 * Returns false if the region's is not. `only` is NULL for all programs. The headline is a whole
 * sentence, which the caller frees; the advice is what follows "would save ...: ".
 */
bool describe_small_accesses(const struct analysis *analysis, const struct region *io_region,
                             const struct program *only, char **headline, const char **advice);
