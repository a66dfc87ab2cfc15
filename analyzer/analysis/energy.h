/* The energy of a run and of its nodes, what that covers, and what had to be left out. */
#pragma once

#include "analyzer/analysis/analysis.h"

/* Why a counter is left out. */
enum energy_lack {
    LACK_PERMISSION,
    LACK_LIBRARY,
    LACK_SUPPORT,
    LACK_READINGS,
    LACK_TIME, /* the run is too short for it */
    LACK_MOTION,
    LACK_COUNT
};

/* Of one node, or of all that are measured. A figure is NAN if it is not measured. */
struct energy_sum {
    double joules;
    double seconds;
    double part_joules[ENERGY_PARTS];
    double waiting_joules; /* an estimate */
    double read_share;     /* the least of its counters'; the rest is taken at their mean power */
    uint32_t parts;        /* a bit for each that `joules` is the sum of */
    uint32_t gpus;
};

struct node_energy {
    const struct metered_node *node;
    struct energy_sum sum;
};

typedef struct energy {
    struct energy_sum sum;
    GArray *nodes;
    uint32_t measured_nodes;
    bool is_uneven;                           /* those differ in their parts */
    uint32_t lacks[ENERGY_PARTS][LACK_COUNT]; /* on how many nodes */
    uint32_t faults;                          /* of the counters in the sum */
    double update_seconds;                    /* of the slowest of those */
    bool is_whole; /* every rank's node is measured alike, and the sum lacks nothing */
} Energy;

/* The counters are read too seldom for a window, so its figures are not measured. */
struct energy *energy_of(const struct analysis *analysis);
void energy_destroy(struct energy *energy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Energy, energy_destroy)

static inline double energy_watts(const struct energy_sum *sum)
{
    return sum->joules / sum->seconds;
}

/* The mean power of what the node's sum covers, in bins of aligned time; NAN where it is unknown.
 */
void node_trace_power(const struct analysis *analysis, const struct metered_node *node,
                      int64_t from, int64_t bin_ns, double *watts, int bins);

/* From the start of its first rank to the end of its last, in aligned times. */
struct time_span node_aligned_span(const struct analysis *analysis,
                                   const struct metered_node *node);
