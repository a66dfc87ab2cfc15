/* The pass that finds where a selection begins and ends on each rank. */
#pragma once

#include "analyzer/steps/steps.h"

struct windows {
    GArray *ranks;            /* of struct rank_window */
    struct time_span aligned; /* holds them all */
};

/* Its options are a struct selection. With steps, find_steps must have run. All processes get the
 * whole. */
pass_function find_windows;
