/* The scorer: how large a trace of this run is, or would be under a filter. */
#pragma once

#include "analyzer/run/run.h"
#include "filters/filter.h"

enum score_class {
    SCORE_ALL,
    SCORE_MPI,
    SCORE_OMP,
    SCORE_IO,
    SCORE_COM,
    SCORE_USR,
    SCORE_FLT,
    SCORE_CLASSES
};

static const char *const score_class_names[SCORE_CLASSES] = {"ALL", "MPI", "OMP", "IO",
                                                             "COM", "USR", "FLT"};

struct score_row {
    const struct region *region; /* NULL in a row for a class */
    enum score_class class;
    bool is_excluded;
    uint64_t max_buffer_bytes;
    uint64_t visits;
    double seconds;
};

/* A caller that was found by unwinding stays open after its call, so that time is not its own. */
static inline bool score_row_is_timed(const struct score_row *row)
{
    return !row->region || !(row->region->traits & TRAIT_CALLER);
}

typedef struct estimates {
    uint64_t trace_bytes;
    uint64_t max_buffer_bytes;
    uint64_t memory_bytes;
    double seconds; /* of all regions, excluded or not */
    bool has_filter;
    struct score_row classes[SCORE_CLASSES]; /* of what the filter keeps; FLT of what it takes */
    GArray *regions;                         /* by max_buffer_bytes, the largest first */
} Estimates;

/* `filter` may be NULL. */
struct estimates *estimates_create(const struct run *run, struct filter *filter);
void estimates_destroy(struct estimates *estimates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Estimates, estimates_destroy)
