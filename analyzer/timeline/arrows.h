/* Messages as arrows: from the start of the send to the end of the call that received it. */
#pragma once

#include "analyzer/graph/graph.h"
#include "analyzer/timeline/branches.h"

struct arrow {
    int64_t sent; /* these two are aligned */
    int64_t received;
    uint32_t sender; /* these two are locations */
    uint32_t receiver;
};

/* Returns false if the record is no message's. */
bool arrow_of(const struct graph *graph, const struct record_head *record, struct arrow *arrow);

/* Grows the tree of those in the merge that lead to this location and touch the span. */
struct branch arrows_grow(struct grower *grower, const struct graph *graph, struct merge *edges,
                          uint32_t location, struct time_span span);

/*
 * Those that touch the span, between the locations of `rows`, which is sorted. NULL if they are
 * more than `most`, or if they lie among very many others.
 */
GArray *arrows_find(const struct pages *pages, const struct branch *roots, const GArray *rows,
                    struct time_span span, size_t most);
