/*
 * Leading the calls that loaded objects make of a language's library through wrappers. A process
 * may load several copies of such a library, each with a state of its own, and an exported wrapper
 * would send all callers to one. So only the callers' own slots are changed, and only if exactly
 * one object has the function. What is loaded later is left alone.
 */
#pragma once

#include <stddef.h>

struct detour {
    const char *name;
    void *wrapper; /* NULL if the function is only to be found */
    void *real;
};

/* In the shelter. Returns having changed nothing unless the first `needed` are found. */
void detours_install(struct detour *detours, size_t count, size_t needed);
