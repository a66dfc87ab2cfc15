/*
 * Aligning clocks. No message arrives before it was sent, and nobody leaves a barrier before all
 * have entered: each such pair bounds the difference between two clocks at one time.
 */
#pragma once

#include "analyzer/graph/clocks.h"
#include "runtime/support/lookup.h"

struct alignment {
    struct clocks *clocks;
    double span_ns;
    struct lookup *pairs; /* by worker */
};

struct alignment *alignment_create(const struct trace *trace, struct clocks *clocks);
void alignment_destroy(struct alignment *alignment);

/* Notes that `early` at one location came no later than `late` at another. */
void alignment_note_order(struct alignment *alignment, uint32_t early_location, int64_t early,
                          uint32_t late_location, int64_t late);

/* Notes two times that should be nearly the same, such as two exits from a barrier. */
void alignment_note_tie(struct alignment *alignment, uint32_t first_location, int64_t first,
                        uint32_t second_location, int64_t second);

/* Estimates each clock's offset and drift from what all processes have noted. */
void alignment_apply(struct alignment *alignment);
