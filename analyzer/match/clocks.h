/*
 * Aligning clocks. No message arrives before it was sent, and nobody leaves a barrier before all
 * have entered: each such pair bounds the difference between two clocks at one time.
 */
#pragma once

#include "analyzer/read/trace.h"
#include "runtime/support/lookup.h"

struct clocks {
    const struct trace *trace;
    uint32_t count;
    uint32_t *of_location;
    struct clock {
        double offset_ns;
        double drift;
        uint32_t rank; /* the first that uses it */
        uint32_t host;
    } * clocks;
    bool is_shifted;
    double span_ns;
    struct lookup *pairs; /* by worker */
};

/* Waitline's ranks share their host's clock; another tool's each have their own. */
struct clocks *clocks_create(const struct trace *trace);
void clocks_destroy(struct clocks *clocks);

/* Notes that `early` at one location came no later than `late` at another. */
void clocks_note_order(struct clocks *clocks, uint32_t early_location, int64_t early,
                       uint32_t late_location, int64_t late);

/* Notes two times that should be nearly the same, such as two exits from a barrier. */
void clocks_note_tie(struct clocks *clocks, uint32_t first_location, int64_t first,
                     uint32_t second_location, int64_t second);

/* Estimates each clock's offset and drift from what all processes have noted. */
void clocks_align(struct clocks *clocks, GArray *shifts);

static inline int64_t clocks_aligned(const struct clocks *clocks, uint32_t location, int64_t time)
{
    if (G_LIKELY(!clocks->is_shifted))
        return time;
    const struct clock *clock = &clocks->clocks[clocks->of_location[location]];
    return time + (int64_t)(clock->offset_ns + clock->drift * (double)time);
}
