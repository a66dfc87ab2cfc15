/* A time line's arrows: the messages between its rows. */
#pragma once

#include "analyzer/passes/pass.h"
#include "analyzer/timeline/timeline.h"

/* The graph must have GRAPH_MESSAGES. Their order does not depend on the number of threads. */
void arrows_collect(struct timeline *timeline, const struct pass_input *input);
