/* The pass that goes through a window call by call. It runs in a single process. */
#pragma once

#include "analyzer/passes/pass.h"
#include "analyzer/timeline/arrows.h"

struct visit {
    uint32_t rank;
    uint32_t thread;
    const struct node *node;
    int64_t start; /* aligned, and cut to the window */
    int64_t end;
};

/* The pass's options. Visits are too many to keep, so each is handed on as it ends. */
struct visitor {
    void (*take)(const struct visit *visit, void *data);
    void *data;
};

struct excerpt {
    const struct run *run;
    GArray *locations; /* of uint32_t: those of the window */
    GArray *arrows;    /* all that lie within it */
};

pass_function walk_excerpt;

static inline const struct excerpt *excerpt_of(const struct results *results)
{
    return results_data(results, walk_excerpt);
}
