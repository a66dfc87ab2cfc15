/* DWARF's expressions, as far as unwind tables use them. */
#pragma once

#include "runtime/sampling/dwarf_cursor.h"
#include "runtime/sampling/stack_reader.h"

/* `value` is on the stack at the start, and takes the result. Returns false if there is none. */
bool expression_evaluate(struct cursor code, const uintptr_t registers[REGISTER_COUNT],
                         struct stack_reader *reader, uintptr_t *value);
