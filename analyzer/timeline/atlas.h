/*
 * The atlas is the run over time, indexed so that any window is quick to draw: for each location, a
 * tree of its pieces and one of the messages that it received. All its times are aligned.
 */
#pragma once

#include "analyzer/passes/pass.h"
#include "analyzer/timeline/branches.h"

enum { ACTIVITY_BINS = 400 };
enum { ACTIVITY_IDLE = SHARE_COUNT, ACTIVITY_COUNT };

/* Over the ranks. */
struct band {
    double sum;
    double least;
    double most;
};

/* One wait, or one piece of work. It is empty if there is none. */
struct moment {
    struct time_span span;
    uint32_t location;
    uint32_t peer; /* the location that was waited for, or NO_ID */
    uint32_t node;
    enum metric metric;
};

static inline int64_t moment_ns(const struct moment *moment)
{
    return moment->span.until - moment->span.from;
}

struct atlas {
    const struct run *run;
    struct pages *pages;
    uint8_t *colours; /* by node */
    struct time_span span;
    struct branch *pieces; /* these two are roots, by location */
    struct branch *arrows;
    bool has_critical_path;
    struct moment *longest_waits; /* these two by node */
    struct moment *longest_pieces;
    GArray *long_waits; /* of struct moment: the longest first, and one for each occasion */
    /* The share of each bin that a rank's threads spent in it; the sums are over all threads. */
    struct band activity[ACTIVITY_COUNT][ACTIVITY_BINS];
    uint64_t thread_count;
    uint64_t row_count; /* with the streams */
};

/* It runs in a single process. */
pass_function build_atlas;

/* NULL if the pass did not run. */
static inline const struct atlas *atlas_of(const struct results *results)
{
    return results_data(results, build_atlas);
}

static inline struct palette atlas_palette(const struct atlas *atlas, uint32_t location)
{
    bool works = run_works_outside_regions(atlas->run) &&
                 trace_location(atlas->run->trace, location)->thread == 0;
    return (struct palette){atlas->colours, works ? COLOUR_COMPUTE : COLOUR_IDLE};
}

static inline int64_t atlas_bin_ns(const struct atlas *atlas)
{
    return (atlas->span.until - atlas->span.from + ACTIVITY_BINS - 1) / ACTIVITY_BINS;
}
