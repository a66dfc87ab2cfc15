/* A rank's neighbours in a communicator's topology, in the order of the collectives' blocks. */
#pragma once

#include "runtime/mpi/comms.h"

struct neighbours {
    int source_count;
    int destination_count;
    int *sources; /* may hold MPI_PROC_NULL, at the edge of a grid */
    int *destinations;
    bool is_reported;
};

/* NULL if there is no memory. The communicator has a topology. */
struct neighbours *neighbours_of(struct comm *comm);
