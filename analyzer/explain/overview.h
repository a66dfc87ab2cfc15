/* The first screen of a report: the run, a verdict, and a short panel on each resource. */
#pragma once

#include "analyzer/explain/advice.h"
#include "analyzer/explain/explanation.h"
#include "analyzer/explain/panel.h"

typedef struct overview {
    GArray *facts;
    char *verdict;
    bool lacks_cores; /* so time in MPI is mostly a wait for one */
    struct panel panels[PANEL_COUNT];
    struct reading_of_gauge gauges[GAUGE_COUNT];
} Overview;

struct overview *overview_create(const struct explanation *explanation);
void overview_destroy(struct overview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overview, overview_destroy)
