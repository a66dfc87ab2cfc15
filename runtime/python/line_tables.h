/* The tables by which a code object tells the line of each instruction. */
#pragma once

#include "runtime/python/layouts.h"
#include "runtime/python/reader.h"

/*
 * The line of the instruction that is `offset` bytes into the code. One that has none gets that of
 * the one before. The table's end is moved to the last byte that the answer depends on.
 */
uint32_t line_table_search(struct reader *reader, enum line_format format, struct span *table,
                           uint32_t first_line, uint64_t offset);
