/*
 * Where in the program a call to a GPU comes from. The vendor reports it from deep in its own code,
 * so the stack is unwound once for each place, and later only checked, word by word.
 */
#pragma once

#include "runtime/gpu/vendor.h"
#include "runtime/mpi/sites.h"

struct gpu_origin {
    struct region *region; /* the function's own, if the place cannot be told */
    struct caller caller;  /* its address is 0 then */
};

/* For a busy thread, and a function that has its region. */
struct gpu_origin gpu_origin_find(struct thread *thread, const struct gpu_function *function,
                                  uintptr_t position);
