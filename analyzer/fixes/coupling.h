/* How the programs of a coupled job share its ranks and its time. */
#pragma once

#include "analyzer/fixes/fix.h"

/* What a program's ranks do between MPI_Init and MPI_Finalize. */
struct program_load {
    const struct program *program;
    double busy_seconds; /* on its mean rank, outside MPI */
    double path_seconds; /* of the critical path, outside MPI */
    double most_seconds; /* on its busiest rank, outside MPI */
    double lost_seconds; /* that its mean rank waits for the other programs */
    uint32_t fair_ranks;
};

struct coupling {
    GArray *loads; /* by program; empty unless the job is coupled, and all of its work known */

    double split_seconds; /* what evening the programs out would save; 0 if that is too little */
    double *saved_shares; /* by rank, with that done */
    bool can_shift;       /* moving whole ranks does it */
    const struct program_load *slowest;
    const struct program_load *idlest;

    double turn_seconds;              /* what running them side by side would save; 0 if they do */
    const struct program_load *first; /* these two have most of the critical path */
    const struct program_load *second;
};

void coupling_init(struct coupling *coupling, const struct analysis *analysis);
void coupling_deinit(struct coupling *coupling);
