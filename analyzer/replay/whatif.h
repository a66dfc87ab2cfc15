/* The pass that replays the run with the changes that a user asks for. */
#pragma once

#include "analyzer/replay/replay.h"

/* Its options. Where a call path lies within several changed regions, the innermost counts. */
struct question {
    bool *is_balanced;   /* these two by region */
    double *kept_shares; /* of its time; NAN to leave it */
    bool is_inclusive;
    int64_t latency_ns;
};

/* On process 0. The seconds are NAN if the obstacle allows no replay. */
struct prediction {
    enum obstacle obstacle;
    double measured_seconds;
    double predicted_seconds;
};

pass_function answer_whatif;

static inline const struct prediction *prediction_of(const struct results *results)
{
    return results_data(results, answer_whatif);
}
