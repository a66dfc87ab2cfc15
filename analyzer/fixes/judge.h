/* What a set of fixes would save: by a replay, or else at most. */
#pragma once

#include "analyzer/fixes/coupling.h"
#include "analyzer/fixes/trials.h"
#include "analyzer/run/faults.h"

struct judge {
    const struct analysis *analysis;
    const GArray *fixes;
    const struct coupling *coupling;
    const struct machine_fault *slowness;
    struct trials *trials; /* NULL without a replay */
};

/* NAN until the trials have tried the set. */
double judge_gain(const struct judge *judge, fix_set set);

/* What the set adds to the gain of others. */
static inline double judge_added_gain(const struct judge *judge, fix_set set, fix_set others)
{
    return judge_gain(judge, set | others) - judge_gain(judge, others & ~set);
}

fix_set judge_kind(const struct judge *judge, enum fix_kind kind);
