/* Finding the function that one of the runtime's wrappers stands in front of. */
#pragma once

#include "runtime/system/sys.h"

/* Looks in the libraries after the runtime, also those that were loaded privately, then before. */
void *interpose_next(const char *name);

/* libc's own, past any sanitizer or other tool. */
void *interpose_libc(const char *name);

/* The definition that the program sees. */
void *interpose_first(const char *name);

/* Whether calls of libc reach the wrappers. Not if only a library was linked with the runtime. */
bool interpose_precedes_libc(void);

/* Before a dlclose: keeps the libraries in which something was found from being unloaded. */
void interpose_pin_libraries(void);

static inline void *interpose_cached(void **cache, void *(*find)(const char *), const char *name)
{
    void *function = LOAD(*cache);
    if (UNLIKELY(!function)) {
        function = find(name);
        STORE(*cache, function);
    }
    return function;
}

#define CACHED_FUNCTION(name, find)                                 \
    ({                                                              \
        static void *cache;                                         \
        (__typeof__(&(name)))interpose_cached(&cache, find, #name); \
    })

/* The one for a wrapper to pass its call on to, and the one for the runtime's own needs. */
#define REAL(name) CACHED_FUNCTION(name, interpose_next)
#define LIBC(name) CACHED_FUNCTION(name, interpose_libc)
