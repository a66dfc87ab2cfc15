/* The first screen of a report: the run, a verdict, and a short panel on each resource. */
#pragma once

#include "analyzer/model/analysis.h"

enum panel_topic { PANEL_CPU, PANEL_MPI, PANEL_IO, PANEL_THREADS, PANEL_MEMORY, PANEL_COUNT };

struct fact {
    const char *label;
    char *value;
};

struct panel {
    const char *title;
    GArray *facts;       /* none if nothing was measured */
    const char *absence; /* then says why */
    GPtrArray *advice;
};

/* What the advice rules look at. Each has no subject if it was not measured, or rests on too
 * little. */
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

typedef struct overview {
    GArray *facts;
    const char *verdict;
    struct panel panels[PANEL_COUNT];
    struct reading_of_gauge gauges[GAUGE_COUNT];
} Overview;

struct overview *overview_create(const struct analysis *analysis);
void overview_destroy(struct overview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overview, overview_destroy)

/* In advice.c: fills each panel's advice from the gauges. */
void overview_advise(struct overview *overview);

/* NULL for a share that was not measured. */
const char *share_label(const struct analysis *analysis, enum activity_share share);
