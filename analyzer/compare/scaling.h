/* How a program's time and its functions' costs depend on the count of ranks. */
#pragma once

#include "analyzer/compare/laws.h"
#include "analyzer/compare/roster.h"

/* Below this efficiency, more ranks are taken to be a waste. */
static const double LEAST_EFFICIENCY = 0.7;

/* The mean of the runs with one count of ranks. All ratios are to the smallest size. */
struct run_size {
    uint32_t ranks;
    unsigned runs;
    double seconds;
    double speedup;
    double efficiency;
    double computation; /* POP's computation scalability: of the useful time on all ranks */
    struct efficiency pop;
};

/* A function, or all small ones together. */
struct limit {
    const struct member *member; /* NULL for those */
    double *costs;               /* by size */
    double lost_seconds;         /* at the largest, beyond perfect scaling */
    GArray *laws;                /* NULL unless a prediction is asked for */
    bool is_irregular;           /* no law fits all its sizes */
};

struct forecast {
    double seconds;
    double least;
    double most;
};

typedef struct scaling {
    struct roster *roster;
    bool is_weak;
    GArray *sizes;
    GArray *limits;           /* the worst first */
    uint32_t predicted_ranks; /* 0 for no prediction */
} Scaling;

/* The digests must be sorted by their ranks. A prediction needs LEAST_SIZES sizes. */
struct scaling *scaling_create(const GPtrArray *digests, bool is_weak, uint32_t predicted_ranks);
void scaling_destroy(struct scaling *scaling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scaling, scaling_destroy)

static inline const struct run_size *scaling_size(const struct scaling *scaling, unsigned index)
{
    return &g_array_index(scaling->sizes, struct run_size, index);
}

static inline const struct run_size *scaling_largest(const struct scaling *scaling)
{
    return scaling_size(scaling, scaling->sizes->len - 1);
}

/* What a time of the smallest size would be on so many ranks, with perfect scaling. */
double scaling_ideal(const struct scaling *scaling, double seconds, double ranks);

/* These need a prediction. */
struct forecast scaling_forecast(const struct scaling *scaling, double ranks);
double limit_forecast(const struct limit *limit, double ranks);

/* The most ranks that have LEAST_EFFICIENCY; 0 if all up to MAX_RANKS do. */
uint32_t scaling_most_efficient(const struct scaling *scaling);
