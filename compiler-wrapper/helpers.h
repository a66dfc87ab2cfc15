/*
 * A helper is a small function that is called in a loop, and that GCC can inline there. A source
 * hook in it would stay in that loop, and would keep it from being vectorised.
 */
#pragma once

#include "compiler-wrapper/outline.h"
#include "filters/filter.h"

struct helpers {
    GString *list; /* for GCC's exclude list, as ",name,name" */
    /*
     * That list matches parts of names, so `flux` would also take the hooks of `compute_fluxes`.
     * Such helpers stand apart, likewise.
     */
    GString *ambiguous;
    unsigned largest_size; /* in GCC's instructions, with what is inlined into it */
    unsigned
        largest_weight; /* that size times one more than its calls, as the early inliner has it */
    /* Of those that would lose their hooks so: one that is as small as a helper, and its helper. */
    char *endangered;
    char *namesake;
};

/* Asks the compiler about each of the command's sources. One that it refuses has no functions. */
GPtrArray *helpers_ask(const struct command *command);

/* `hookless_files` holds parts of paths, as ",part,part". The filter may be NULL. */
void helpers_init(struct helpers *helpers, const GPtrArray *functions, const char *hookless_files,
                  const struct filter *filter);
void helpers_deinit(struct helpers *helpers);
