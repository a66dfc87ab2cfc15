/* Matching: aligns the clocks, and joins the ends of messages and the parts of collectives. */
#pragma once

#include "analyzer/graph/draft.h"
#include "analyzer/run/run.h"

/* Takes the graph out of the draft, which is used up. All processes must call this. */
struct graph *match(const struct run *run, struct draft *draft, bool repairs_clocks);
