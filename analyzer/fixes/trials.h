/*
 * Tries sets of fixes by a replay. Each sweep costs much the same for one set as for dozens, so
 * sets are first only asked for, and then all tried at once.
 */
#pragma once

#include "analyzer/fixes/fix.h"
#include "analyzer/replay/replay.h"

typedef struct trials {
    const GArray *fixes;
    struct plan plan;
    struct replay *replay;
    GArray *tried;  /* of struct trial */
    GArray *wanted; /* of fix_set */
} Trials;

/* All processes must call this. Only process 0 has fixes, and may use the result. */
struct trials *trials_create(const struct pass_input *input, const GArray *fixes);
void trials_destroy(struct trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_destroy)

/* The seconds that the set saves. NAN until trials_run has tried it. */
double trials_gain(struct trials *trials, fix_set set);

/* Returns false if no new set was asked for. */
bool trials_run(struct trials *trials);
