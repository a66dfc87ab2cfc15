/* The part of a run that a pass is to look at. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct window {
    int64_t from_ns; /* these two are aligned */
    int64_t until_ns;
    const char *ranks; /* a list such as "0,8-15"; empty for all */
};

#define WHOLE_RUN ((struct window){INT64_MIN, INT64_MAX, ""})

static inline bool window_is_whole(const struct window *window)
{
    return window->from_ns == INT64_MIN && window->until_ns == INT64_MAX && !*window->ranks;
}
