/* Finding the function that one of the runtime's wrappers stands in front of. */
#pragma once

#include "runtime/core/sys.h"

/* Looks in the libraries after the runtime, then in any that were loaded privately. */
void *interpose_next(const char *name);

static inline void *interpose_cached(void **cache, const char *name)
{
    void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (UNLIKELY(!function)) {
        function = interpose_next(name);
        __atomic_store_n(cache, function, __ATOMIC_RELAXED);
    }
    return function;
}

#define REAL(name)                                            \
    ({                                                        \
        static void *cache;                                   \
        (__typeof__(&(name)))interpose_cached(&cache, #name); \
    })
