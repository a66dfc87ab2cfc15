/* Epochs: an origin's calls wait for the target's post, and the target's wait for their complete.
 */
#pragma once

#include "analyzer/match/job.h"

struct epoch {
    uint32_t window;
    uint32_t origin; /* these two are world ranks */
    uint32_t target;
    uint64_t number; /* among those of the two */
};

/* The role of a transfer is ROLE_NONE. */
void epochs_add(const struct matching_job *job, const struct epoch *epoch, enum wait_role role,
                const struct call *call);

/* For workers_run_ranks, with a struct matching_job. */
void match_epochs(uint32_t rank, void *data);
