/*
 * GCC gives its call that starts an OpenMP loop the line of whatever came before, so two loops may
 * share one. The code that runs when the call returns true has the loop's own lines.
 */
#pragma once

#include "runtime/writer/instructions.h"

/* The first of those, for the call that ends at the offset and has these frames; else the call's.
 */
uint32_t loop_line(struct decoder *decoder, struct symbols *symbols, uint64_t offset,
                   const GArray *frames);
