/* Reads a rank's tree of sampled stacks into call paths, functions and lines. */
#pragma once

#include "analyzer/read/summaries.h"

void samples_read(const struct summary *summary, struct run *run);
