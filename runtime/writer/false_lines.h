/*
 * gfortran 12 puts many calls of a generic interface, such as MPI's, on the first or the last line
 * of their procedure, where no call can be.
 */
#pragma once

#include "runtime/writer/symbols.h"

/*
 * The line of the call whose last byte is at the offset, and which the line table has in `frame`.
 * For a false one, the only line of the procedure's source that makes this call, or else 0.
 */
uint32_t true_line_of_call(struct symbols *symbols, uint64_t offset,
                           const struct source_frame *frame);
