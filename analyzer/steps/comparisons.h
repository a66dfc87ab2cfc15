/* Compares what some steps' time goes to with what that of others does. */
#pragma once

#include "analyzer/fixes/fix.h"
#include "analyzer/steps/shapes.h"
#include "analyzer/steps/steps.h"

enum { MOST_COMPARISONS = 32 };

/* The nodes of a fix, in a form that holds on every process. */
struct site_key {
    uint32_t region; /* NO_ID for none */
    uint32_t origin;
    bool is_in_team;
    uint32_t type; /* if it is not NO_ID, all regions of this type instead */
};

bool site_key_has(const struct site_key *key, const struct node *node);

struct comparison {
    struct site_key site; /* with none, every call path is compared */
    /* The blocks that are looked at: every so many of a range. */
    size_t first;
    size_t end;
    size_t period;
    /* The others of this range are what they are compared with. */
    size_t base_first;
    size_t base_end;
};

/* In nanoseconds a step, on the thread of each rank that has the greatest increase. */
struct contrast {
    uint32_t comparison;
    uint32_t node;  /* NO_ID for a site */
    uint32_t ranks; /* that have any */
    uint32_t rank;  /* with the greatest increase */
    int64_t level;  /* these two are that rank's */
    int64_t increase;
    int64_t increases;   /* of all ranks */
    uint32_t least_rank; /* with the lowest level, of those that have any */
    int64_t least_level;
};

/*
 * Of struct contrast, by comparison and node. Process 0 gives the comparisons and gets the result;
 * all must call this.
 */
GArray *comparisons_make(const struct pass_input *input, const struct steps *steps,
                         GArray *comparisons);

/* Calls `add` for the part of each of a location's stretches that lies in each block and the
 * window. */
static inline __attribute__((always_inline)) void
walk_blocks(struct stretch_reader *stretch, const int64_t *edges, size_t block_count,
            struct time_span window,
            void (*add)(void *data, size_t slot, uint32_t node, int64_t ns), void *data)
{
    /* Slot 0 is the time before the first block, and the last that after them. */
    for (size_t slot = 0; stretches_next(stretch);) {
        int64_t start = stretch->start;
        for (; slot <= block_count && edges[slot] < stretch->end; slot++)
            if (edges[slot] > start) {
                add(data, slot, stretch->node, span_overlap(window, start, edges[slot]));
                start = edges[slot];
            }
        add(data, slot, stretch->node, span_overlap(window, start, stretch->end));
    }
}
