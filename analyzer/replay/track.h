/*
 * A location's clocks in a replay. Each lane has a shift: the replayed time less the recorded one.
 * A track is moved on only when another needs its time; until then its work and its calls queue up.
 */
#pragma once

#include "analyzer/replay/lanes.h"
#include "analyzer/replay/work.h"

/* A call whose sources are being entered. */
struct pending_call {
    int64_t moment; /* of its leave */
    int64_t enter;
    int64_t ready; /* the last enter, its own and its sources', as recorded */
    const double *kept;
    double kept_share;
    bool is_start; /* a worker's, which does not depend on its past */
    struct pending_call *next_spare;
    double readies[]; /* by lane: the sources' last enter in the replay, less the recorded leave */
};

/* What all tracks share. */
struct yard {
    struct lanes lanes;
    struct pending_call *spare_calls;
    size_t call_count;
};

struct queued_work {
    int64_t moment;
    struct work work;
};

struct track {
    double *shifts;
    double *pooled_ns; /* the work to be shared out at the next barrier; NULL if none yet */
    const double *saved_shares; /* may be NULL */
    int64_t now;                /* as far as those have been saved */
    int64_t end;                /* and how far they may be */
    int64_t next_work;          /* these two are moments */
    int64_t next_call;
    struct queued_work *works;
    unsigned first_work;
    unsigned work_count;
    unsigned work_capacity;
    struct pending_call **calls; /* a heap, with the first to end on top */
    unsigned call_count;
    unsigned call_capacity;
    struct pending_call *latest; /* the one that the last link led to, if it is still pending */
    unsigned open_links[2];      /* these three: for the sweep */
    uint32_t rank;
    const struct role *roles;
};

/*
 * First the track itself, and once that `is_near`, what it points to. GCC drops a call to a
 * function that only prefetches, so this must be inlined.
 */
static inline __attribute__((always_inline)) void track_prefetch(const struct track *track,
                                                                 bool is_near)
{
    enum { LINE_BYTES = 64 };
    const void *parts[] = {track, NULL, NULL, NULL};
    if (is_near) {
        parts[0] = track->shifts;
        parts[1] = track->calls;
        parts[2] = track->works + track->first_work;
        parts[3] = track->latest;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(parts) && parts[index]; index++)
        for (size_t line = 0; line < 3; line++)
            __builtin_prefetch((const char *)parts[index] + line * LINE_BYTES);
}

void track_init(struct track *track, struct yard *yard, uint32_t rank, const struct role *roles,
                int64_t begin);

/* All links to calls that end before the pack's time must have been added. */
void track_add_work(struct track *track, struct yard *yard, const struct work_pack *pack);

/* The call that the link leads to. */
struct pending_call *track_call(struct track *track, struct yard *yard, const struct link *link,
                                const struct role *role);

/* To the enter of a call. All links to the calls that end by then must have been added. */
void track_advance(struct track *track, struct yard *yard, int64_t time);
