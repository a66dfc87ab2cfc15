/* The moments that the explorer leads to. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/timeline/atlas.h"

/* Of struct moment: each finding's worst instance, which may be empty, and then the long waits. */
GArray *moments_list(const struct explanation *explanation);
