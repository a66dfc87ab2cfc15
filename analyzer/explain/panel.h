/* A panel is a few facts on one resource. */
#pragma once

#include "runtime/support/loops.h"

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

GArray *facts_create(void);
