/* Chooses the passes that a command needs, and runs them. */
#pragma once

#include "analyzer/passes/pass.h"

enum { MOST_EARLIER_PASSES = 4 };

/* A row of a table of passes. A row of zeros ends the table. */
struct pass {
    pass_function *function;
    unsigned parts;     /* of enum graph_part: those that it reads */
    unsigned read_once; /* of those; they are freed as it goes, unless a later pass needs them */
    pass_function *earlier[MOST_EARLIER_PASSES]; /* whose results it reads; they stand above it */
    bool takes_window;                           /* else it must be given the whole run */
};

/* The rows of the wanted passes, whose list ends with NULL, and of those that they need. */
GPtrArray *schedule_create(const struct pass *table, pass_function *const *wanted);

/* What the graph must have for the passes from this one on. */
unsigned schedule_parts(const GPtrArray *schedule, unsigned first);

/* `input` has the run, the graph, the window and the options. All processes must call this. */
void schedule_run(const GPtrArray *schedule, struct pass_input input, struct results *results);
