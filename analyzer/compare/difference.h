/* Whether the runs of a new build are faster or slower than those of a base, and by which
 * functions. */
#pragma once

#include "analyzer/compare/fates.h"

enum verdict { VERDICT_SAME, VERDICT_FASTER, VERDICT_SLOWER };
enum noise_source { NOISE_FROM_RUNS, NOISE_FROM_STEPS, NOISE_ASSUMED };

/* What a function's change is measured by. */
enum measure { BY_SLOWEST_RANK, BY_MEAN_RANK, BY_COST };

struct function_change {
    const struct member *member;
    enum measure measure;
    double base_seconds;
    double new_seconds;
    bool is_sure;   /* it is beyond noise */
    bool is_hidden; /* it is off the critical path, and so no cause of the verdict */
    bool tells;     /* it is sure and not hidden, or else needed to explain the verdict */
    bool is_added;
    bool is_removed;
    uint32_t rank; /* where most of the change is; NO_ID if it is on all alike */
};

static inline double change_seconds(const struct function_change *change)
{
    return change->new_seconds - change->base_seconds;
}

typedef struct difference {
    struct roster *roster;
    unsigned split; /* the runs before this one are the base's */
    enum verdict verdict;
    double base_seconds;
    double new_seconds;
    double share; /* the change, as a fraction of the base */
    enum noise_source noise_source;
    double detectable;       /* the least change of the whole that would be sure, as a fraction */
    double drift;            /* the part of that which is for the cores' speed */
    bool rests_on_functions; /* the verdict is sure only by their changes */
    GArray *changes;         /* those that tell first, and then the largest */
    GArray *fates;
    double promised_seconds; /* by the findings that are gone; NAN if there are none */
} Difference;

struct difference *difference_create(const GPtrArray *digests, unsigned split);
void difference_destroy(struct difference *difference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Difference, difference_destroy)
