/* Python's qualified names, such as `outer.<locals>.Grid.relax`. */
#pragma once

#include "analyzer/run/regions.h"

/* Without the functions around it. A lambda or a comprehension is named by the nearest of them. */
char *python_name(const char *qualified, bool *is_anonymous);
