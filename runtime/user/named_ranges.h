/* Ranges that are ended by their name or a handle, in any order. */
#pragma once

#include "runtime/user/annotation.h"

/*
 * A handle is a name's key, so one that was never set does no harm. One that stands for a region
 * keeps it, whatever the name. `handle` may be NULL.
 */
void named_range_begin(uintptr_t *handle, struct annotation annotation, uintptr_t position);

/* By the name, unless that is NULL or empty. */
void named_range_end(uintptr_t handle, const char *name, uintptr_t position);
