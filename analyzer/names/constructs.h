/* An OpenMP construct is named by its kind and its function: "parallel region in solve". */
#pragma once

#include "analyzer/names/functions.h"

/* Gives the entered constructs their stems, once the other functions have short names. */
void constructs_name(struct functions *functions, const GPtrArray *trees);
