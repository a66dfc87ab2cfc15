/* The JSON trace format that Perfetto and Chrome read, written as the visits come. */
#pragma once

#include <stdio.h>

#include "analyzer/timeline/excerpt.h"

struct perfetto {
    FILE *out;
    GHashTable *names; /* by region, quoted */
    uint64_t events;
};

void perfetto_init(struct perfetto *perfetto, FILE *out);

/* The data is the struct perfetto. */
void perfetto_add_visit(const struct visit *visit, void *data);

/* Adds the names of the tracks and the messages. `excerpt` is NULL after a failure. */
void perfetto_finish(struct perfetto *perfetto, const struct excerpt *excerpt);
