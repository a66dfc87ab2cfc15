/* Where the ranks' time went, and POP's efficiencies. A wait for a GPU counts as computation. */
#pragma once

#include "analyzer/run/run.h"

/* POP's, as fractions. Each is NAN if it cannot be told. */
struct efficiency {
    double parallel;
    double load_balance;
    double communication;
    double serialisation;
    double transfer;
    double mpi;    /* of the main threads: load balance times communication */
    double openmp; /* the rest of `parallel`; NAN without teams */
};

/* Seconds on the mean of some threads, start-up and shutdown apart. */
struct thread_shares {
    double shares[SHARE_COUNT];
    double partial_waiting_seconds; /* of the share of MPI: the waits seen, if ranks are absent */
    double team_waiting_seconds;    /* of the share of waiting: in OpenMP, and idle */
};

struct breakdown {
    struct thread_shares all; /* main threads and their teams */
    struct thread_shares main;
    bool has_teams;
    double others_mpi_seconds; /* on the mean rank: of all other threads together */
    double startup_seconds;
    struct efficiency efficiency;
    double *useful_seconds; /* by rank: outside MPI */
};

/* If ranks are absent, there is no efficiency, and waiting in MPI counts as MPI. */
struct breakdown breakdown_of(const struct run *run, const struct ledger *values,
                              bool knows_all_waits);
void breakdown_deinit(struct breakdown *breakdown);
