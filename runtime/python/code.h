/*
 * The line that an instruction of a code object stands for. A code object may be freed, and another
 * made at its address with strings at the same addresses too, so it is known by its contents alone.
 */
#pragma once

#include <limits.h>

#include "runtime/core/table.h"
#include "runtime/python/lines.h"
#include "runtime/python/reader.h"

/* One thread's. */
struct code_cache {
    struct table known;
    char name[1024];
    char qualified_name[1024];
    char file[PATH_MAX];
};

/*
 * `instruction` is as a frame has it. NULL for code of the interpreter's own making, and if the
 * reader has failed, as it does for what is no code.
 */
struct python_line *code_line(struct code_cache *cache, struct reader *reader, uintptr_t code,
                              uint64_t instruction);
