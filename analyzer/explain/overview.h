/* The first screen of a report: the run, a verdict, and a short panel on each resource. */
#pragma once

#include "analyzer/explain/advice.h"
#include "analyzer/explain/explanation.h"

struct fact {
    const char *label;
    char *value;
};

void add_fact(GArray *facts, const char *label, const char *format, ...) G_GNUC_PRINTF(3, 4);

struct panel {
    const char *title;
    GArray *facts;       /* none if nothing was measured */
    const char *absence; /* then says why; NULL if the panel is left out */
    GPtrArray *advice;
    const char *footnote; /* defines a figure; may be NULL */
};

static inline bool panel_is_shown(const struct panel *panel)
{
    return panel->facts->len || panel->absence;
}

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
