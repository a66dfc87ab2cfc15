/* A fix is one change that a user could make, and that a replay can try. */
#pragma once

#include "analyzer/analysis/analysis.h"

/*
 * Shares of the run's time, from which a fix is worth telling. What changes from step to step, or
 * shows only as waiting, looks like the noise of a busy machine, and must be larger to count than
 * a lasting imbalance.
 */
static const double LEAST_IMBALANCE = 0.02;
static const double LEAST_UNSTEADY = 0.05;
static const double LEAST_TRANSFER = 0.10;
static const double LEAST_SCATTERED = 0.20;
static const double LEAST_PART = 0.005; /* of a fix that is told together with others */

/* Whether this is at least that share of the run's time, and long enough to be measured. */
static inline bool matters(const struct analysis *analysis, double seconds, double share)
{
    return seconds >= MAX(share * working_seconds(analysis), 0.001);
}

enum fix_kind {
    /* These change one site: a function, or the calls of a region from one. */
    FIX_BALANCE,
    FIX_SPEED,    /* to twice as fast */
    FIX_THREADS,  /* share its serial part among the idle threads */
    FIX_WAIT,     /* the call depends on no other */
    FIX_IDLE_GPU, /* host code runs beside the GPU's work; these three give upper bounds */
    FIX_COPIES,   /* they run beside kernels */
    FIX_LAUNCHES, /* tiny kernels need none; it is not replayed */
    FIX_TRANSFER, /* an MPI call or I/O takes no time but for its waits */
    /* These change all regions of the type of their node. */
    FIX_ALL_TRANSFERS,
    FIX_ALL_WAITS,
    FIX_ASIDE, /* never told: it shows what waiting MPI's or Waitline's own time has caused */
    /* These change whole ranks. */
    FIX_MACHINE,
    FIX_SPLIT,    /* of the ranks among the programs */
    FIX_TURNS,    /* the programs run side by side */
    FIX_CROWDING, /* the ranks spread over the GPUs; it is not replayed */
    FIX_KIND_COUNT
};

enum unevenness {
    UNEVEN_BY_NOISE,
    UNEVEN_FOR_GOOD, /* on the same rank or thread */
    UNEVEN_IN_TURN,  /* the slow one changes */
};

struct fix {
    enum fix_kind kind;
    const struct program *program; /* NULL for the whole job */
    const struct node *node;       /* the site's longest call path; the root if there is none */
    const struct region *region;   /* may be one of the samples' if `is_sampled` */
    uint32_t origin;               /* see node_origin; NO_ID for any */
    bool is_in_team;
    bool is_sampled;    /* it has only samples, or is off the main thread, and cannot be replayed */
    struct total total; /* of the site, in the program */
    enum metric metric;
    int fault;            /* an enum fault_kind, for FIX_MACHINE */
    double stake_seconds; /* what the mean rank loses to it: no replay is needed for this */
    double *saved_shares; /* by rank, for a change to whole ranks; may be NULL */
    enum unevenness unevenness;
    double least_seconds; /* these three for FIX_BALANCE: of the rank with the least */
    uint32_t least_rank;
    bool is_lack; /* the fault is that this rank has too little */
};

static inline bool fix_has_node(const struct fix *fix, const struct node *node)
{
    return node->region == fix->region && node_is_within(node, TRAIT_PARALLEL) == fix->is_in_team &&
           (fix->origin == NO_ID || node_origin(node) == fix->origin);
}

/* A set of fixes has a bit for each one's index. */
typedef uint64_t fix_set;

enum { MOST_FIXES = 64 };

static inline fix_set only_fix(unsigned index)
{
    return (fix_set)1 << index;
}

static inline unsigned first_fix(fix_set set)
{
    return __builtin_ctzll(set);
}

#define FOR_EACH_FIX(index, set)                                  \
    for (fix_set index##_left = (set), index;                     \
         index##_left && (index = first_fix(index##_left), true); \
         index##_left &= index##_left - 1)

static inline struct fix *fix_at(const GArray *fixes, unsigned index)
{
    return &g_array_index(fixes, struct fix, index);
}
