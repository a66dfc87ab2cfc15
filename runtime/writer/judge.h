/* Applies filters on the runtime's behalf. The answer is a struct verdicts. */
#pragma once

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

/* `filter_path` may be empty. The filters in the program and in the module apply as well. */
GBytes *judge_code(const char *filter_path, const char *program, const char *module);
GBytes *judge_name(const char *filter_path, const char *program, const char *name,
                   const char *file);
