/*
 * The forward sweep. It goes through the links in the order of their sources' recorded times, which
 * is an order of the graph, and so holds only the calls whose messages are under way.
 */
#pragma once

#include "analyzer/replay/stage.h"

/*
 * On process 0. Gives each scenario the aligned time, in seconds after `start`, at which its last
 * rank ends. Returns false, and gives none, if fewer scenarios at once would keep to the memory
 * budget and these do not.
 */
bool sweep_forward(const struct stage *stage, struct shuffle *work, int64_t start,
                   struct scenario *scenarios, size_t count);
