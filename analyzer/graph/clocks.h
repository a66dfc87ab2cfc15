/* The clocks of a trace, and how each location's times are brought onto one of them. */
#pragma once

#include "analyzer/run/trace.h"

struct clock_shift {
    uint32_t rank; /* the first that uses this clock */
    double offset_seconds;
    double drift; /* seconds per second */
};

struct clock {
    double offset_ns;
    double drift;
    uint32_t rank; /* the first that uses it */
    uint32_t host;
};

struct clocks {
    uint32_t count;
    uint32_t *of_location;
    struct clock *clocks;
    bool is_shifted;
};

/* Waitline's ranks share their host's clock; another tool's each have their own. */
struct clocks *clocks_create(const struct trace *trace);
void clocks_destroy(struct clocks *clocks);

/* Appends a struct clock_shift for each clock that is not taken as it was recorded. */
void clocks_list_shifts(const struct clocks *clocks, GArray *shifts);

/* The location's own time at an aligned one, or a few nanoseconds before it; never after. */
int64_t clocks_unaligned(const struct clocks *clocks, uint32_t location, int64_t time);

static inline int64_t clocks_aligned(const struct clocks *clocks, uint32_t location, int64_t time)
{
    if (G_LIKELY(!clocks->is_shifted))
        return time;
    const struct clock *clock = &clocks->clocks[clocks->of_location[location]];
    return time + (int64_t)(clock->offset_ns + clock->drift * (double)time);
}
