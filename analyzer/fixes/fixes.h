/* The pass that tries fixes by a replay, and chooses those that are worth telling. */
#pragma once

#include "analyzer/fixes/choice.h"
#include "analyzer/run/machine.h"

typedef struct fixes {
    GArray *candidates; /* of struct fix */
    struct machine_fault faults[FAULT_COUNT];
    struct coupling coupling;
    struct choice choice;
    enum obstacle obstacle;
    double measured_seconds; /* NAN if there was no replay, and the gains are upper bounds */
} Fixes;

/* Only process 0 has a result. */
pass_function try_fixes;

/* NULL if the pass did not run. */
static inline const struct fixes *fixes_of(const struct results *results)
{
    return results_data(results, try_fixes);
}

/* What stands in for the pass where there is no graph for it. */
struct fixes *fixes_estimate(const struct analysis *analysis);
void fixes_destroy(struct fixes *fixes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixes, fixes_destroy)
