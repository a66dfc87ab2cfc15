/*
 * The recording of a process's GPUs, from its first use of one to its exit. A thread of the
 * runtime's own drains the vendor's records; a process that uses no GPU has none.
 */
#pragma once

#include "runtime/gpu/vendor.h"

struct gpu_session {
    const struct gpu_vendor *vendor;
    struct gpu_record *record;
};

/* Both are set before the vendor reports anything. */
extern struct gpu_session gpu;

/* Whether the process records its GPUs, or may come to. */
bool gpu_is_wanted(void);

/* In the shelter, once recording has started: for a GPU that was in use before. */
void gpu_catch_up(void);

/* At exit: takes the last records. It may be called again. */
void gpu_finish(void);
