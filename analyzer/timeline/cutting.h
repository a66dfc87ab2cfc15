/* Cuts a location's stretches into pieces, where its waits and the critical path begin and end. */
#pragma once

#include "analyzer/passes/waits.h"
#include "analyzer/timeline/pieces.h"

struct piece_cutter {
    const struct graph *graph;
    struct time_span window; /* on the rank's clock, as all times here */
    struct merge packs;
    struct merge waits;
    struct merge spans;
    struct stretch_reader stretch;
    int64_t now;
    GArray *open_waits;

    struct piece piece; /* these three are of the piece at hand */
    int64_t start;      /* aligned */
    uint32_t peer;      /* the location that it waits for, or NO_ID */
};

void piece_cutter_init(struct piece_cutter *cutter, const struct pass_input *input, uint32_t rank);
void piece_cutter_deinit(struct piece_cutter *cutter);

/* For the rank's locations, in order. */
void piece_cutter_start(struct piece_cutter *cutter, uint32_t location);

/* Returns false after the last. Each piece starts where the one before it ends. */
bool piece_cutter_next(struct piece_cutter *cutter);
