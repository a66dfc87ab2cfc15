/*
 * What the filters exclude: WAITLINE_FILTER, and those that `waitline --filter` left in the
 * program and its libraries. The helper applies them, once for each module that has hooks.
 */
#pragma once

#include <stdbool.h>

#include "runtime/core/modules.h"

void exclusion_init(void);

/* Whether a filter applies to the program itself. */
bool exclusion_is_active(void);

bool exclusion_has_code(struct code_place place);
bool exclusion_has_mpi(unsigned function);
bool exclusion_has_name(const char *name, const char *file);
