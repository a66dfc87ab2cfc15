/* A function's stem is the least of its name that tells it from the others, as far as a name can.
 */
#pragma once

#include "analyzer/names/fortran.h"
#include "analyzer/names/functions.h"

/* Gives each of these functions its base and its stem. Fortran's are still in lower case. */
void stems_choose(const GPtrArray *functions, struct spellings *spellings);

/* For a function that is no region of the run. */
char *stem_without_namesakes(const struct region *model);
