/* The advice of the report's panels: one table of rules, with their thresholds. */
#pragma once

#include "runtime/support/loops.h"

enum panel_topic {
    PANEL_CPU,
    PANEL_GPU,
    PANEL_MPI,
    PANEL_IO,
    PANEL_THREADS,
    PANEL_MEMORY,
    PANEL_COUNT
};

/*
 * What the advice rules look at. Each has no subject if it was not measured, or rests on too
 * little.
 */
enum gauge {
    GAUGE_MEMORY_ACCESS,
    GAUGE_SCALAR,
    GAUGE_WAITING,
    GAUGE_TRANSFER,
    GAUGE_SMALL_MESSAGES,
    GAUGE_IO,
    GAUGE_SMALL_ACCESSES,
    GAUGE_BARRIERS,
    GAUGE_IDLE_THREADS,
    GAUGE_NODE_MEMORY,
    GAUGE_UNEVEN_MEMORY,
    GAUGE_COUNT
};

struct reading_of_gauge {
    double value;
    char *subject; /* the function, rank or file that it is about */
};

/* Adds a sentence for each of the panel's gauges that has reached its threshold. */
void advise(const struct reading_of_gauge gauges[GAUGE_COUNT], enum panel_topic panel,
            GPtrArray *advice);
