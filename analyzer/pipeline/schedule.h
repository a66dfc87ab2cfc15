/* Chooses the passes that a command needs, and runs them. */
#pragma once

#include "analyzer/analysis/analysis.h"

enum { MOST_EARLIER_PASSES = 4 };

/* A row of a table of passes. A row of zeros ends the table. */
struct pass {
    pass_function *function;
    enum purpose purpose;
    unsigned parts;     /* of enum graph_part: those that it reads */
    unsigned read_once; /* of those; they are freed as it goes, unless a later pass needs them */
    pass_function *earlier[MOST_EARLIER_PASSES]; /* whose results it reads; they stand above it */
    bool takes_window;                           /* else it must be given the whole run */
    bool reads_analysis;                         /* such passes stand last, and give no values */
};

/* The rows of the passes with these purposes, and of those that they need. */
GPtrArray *schedule_create(const struct pass *table, unsigned purposes);

/* What the graph must have for the passes from this one on. */
unsigned schedule_parts(const GPtrArray *schedule, unsigned first);

/*
 * `input` has the run, the graph, the window and the options. Without a graph no pass runs. All
 * processes must call this.
 */
struct analysis *schedule_run(const GPtrArray *schedule, struct pass_input input);
