/*
 * A site is what one fix changes, on all its call paths: a function, or the calls that one function
 * makes of MPI. Without hooks or samples, the code after each call is a site. Time within parallel
 * regions is another site than that outside them.
 */
#pragma once

#include "analyzer/fixes/fix.h"

/* Of struct fix, with no kind and no stake. Start-up and shutdown are left out. */
GArray *sites_list(const struct run *run, const struct totals *totals,
                   const struct program *program);
