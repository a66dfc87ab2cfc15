/* The part of a run that the user has asked about. */
#pragma once

#include "runtime/support/loops.h"

/* It holds `from`, and not `until`, so that adjacent ones add up. */
struct time_span {
    int64_t from;
    int64_t until;
};

#define ALL_TIME ((struct time_span){INT64_MIN, INT64_MAX})

static inline bool span_has(struct time_span span, int64_t time)
{
    return time >= span.from && time < span.until;
}

static inline struct time_span span_common(struct time_span first, struct time_span second)
{
    return (struct time_span){MAX(first.from, second.from), MIN(first.until, second.until)};
}

static inline struct time_span span_around(struct time_span first, struct time_span second)
{
    return (struct time_span){MIN(first.from, second.from), MAX(first.until, second.until)};
}

static inline int64_t span_overlap(struct time_span span, int64_t start, int64_t end)
{
    start = MAX(start, span.from);
    end = MIN(end, span.until);
    return end > start ? end - start : 0;
}

/* All zero for the whole run. */
struct selection {
    bool has_times;
    bool has_steps;
    struct time_span times; /* aligned */
    uint64_t first_step;
    uint64_t last_step;
};

static inline bool selection_is_part(const struct selection *selection)
{
    return selection->has_times || selection->has_steps;
}

/* "steps 30 to 39"; empty for the whole run. */
char *selection_text(const struct selection *selection);
