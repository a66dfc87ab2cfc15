/* Chooses the call path whose entries begin the steps. */
#pragma once

#include "analyzer/steps/census.h"

enum { LEAST_STEPS = 8 };

struct main_loop {
    uint64_t step_count; /* 0 if there is no main loop */
    uint64_t marker_key;
    uint32_t marker_region;
    uint32_t period;  /* a step has so many entries of the marker */
    uint32_t skipped; /* and the first step comes after so many */
    /* Only calls show the marker, so the work that leads up to it belongs to its step. */
    bool begins_early;
};

enum loop_part { OUTSIDE_LOOP, IN_SOME_TURNS, IN_EVERY_TURN };

/*
 * Adds to `members` the part of each path that the loop calls, by its key. All processes must
 * call this, and all get the same.
 */
struct main_loop main_loop_find(const struct pass_input *input, const uint64_t *keys,
                                GHashTable *members);
