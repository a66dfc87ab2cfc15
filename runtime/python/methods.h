/*
 * The names under which an extension module offers its functions to Python. They stand in its data,
 * so a stripped module has them too.
 */
#pragma once

#include "runtime/core/objects.h"
#include "runtime/core/table.h"

/* In the shelter. The object must stay loaded meanwhile. */
void methods_list(const struct object *object, struct table *methods);

/* Of the function at this offset from `bias`. NULL if it has no name, or several. */
const char *methods_name(const struct table *methods, uintptr_t bias, uint64_t offset);
