/*
 * Which hand-overs of a lock a replay keeps. A link fixes the order of the turns, which the program
 * would not. So a lock that is held for next to no time gets none, and its short waits stay costs.
 */
#pragma once

#include "analyzer/graph/graph.h"
#include "runtime/support/lookup.h"

struct lock_turns {
    struct lookup requests; /* by location: when it last asked for the lock */
    int64_t first;          /* request of any */
};

static inline void lock_turns_init(struct lock_turns *turns)
{
    lookup_init(&turns->requests, g_free);
    turns->first = NO_TIME;
}

static inline void lock_turns_deinit(struct lock_turns *turns)
{
    lookup_deinit(&turns->requests);
}

/* Returns the time since the location's last request, or else since the lock's first. */
static inline int64_t lock_turns_note(struct lock_turns *turns, uint32_t location, int64_t now)
{
    turns->first = turns->first == NO_TIME ? now : turns->first;
    int64_t *last = lookup_get(&turns->requests, location);
    int64_t period_ns = now - (last ? *last : turns->first);
    *(int64_t *)lookup_make(&turns->requests, location, sizeof *last) = now;
    return period_ns;
}

/* `gap_ns` is the time from the release to the request: negative if that waited. */
static inline bool lock_turn_matters(int64_t held_ns, int64_t gap_ns, int64_t period_ns)
{
    enum { LEAST_PART = 20 };
    return LEAST_PART * MAX(held_ns, -gap_ns) >= MAX(gap_ns, period_ns);
}
