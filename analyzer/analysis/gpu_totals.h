/* What the GPUs did, and POP's efficiencies for them. */
#pragma once

#include "analyzer/analysis/totals.h"
#include "analyzer/passes/gpus.h"

/* Fractions, each NAN if it cannot be told. A GPU that ranks share counts once for each. */
struct gpu_efficiency {
    double offload;  /* of the hosts' time outside MPI, that outside calls for GPUs */
    double parallel; /* the mean GPU's time in kernels: the product of the next three */
    double load_balance;
    double communication;
    double orchestration;
};

/* The seconds are those of the mean rank that has a GPU. */
struct gpu_totals {
    uint32_t ranks; /* 0 if none has */
    double kernel_seconds;
    double copy_seconds;
    double call_seconds;    /* these two of the main thread */
    double waiting_seconds; /* NAN if it is not known */
    double loose_seconds;   /* the waiting of threads that are in no team */
    bool has_calls;
    double busy_share;                /* of the mean GPU; NAN likewise */
    double kernels;                   /* on all ranks */
    const struct rank_facts *fullest; /* NULL if no allocation is known */
    struct gpu_efficiency efficiency;
};

/* `results` may be NULL. `useful_seconds` is by rank. */
struct gpu_totals gpu_totals_of(const struct run *run, const struct ledger *values,
                                const struct gpu_results *results, const double *useful_seconds);

/* One kernel, or the copies in one direction, on one stream. */
struct gpu_row {
    const struct node *node;
    uint32_t rank;
    uint32_t thread;
    double visits;
    double seconds;
    double bytes;
};

/* `values` are one rank's. Replaces the rows. */
void gpu_rows_list(const struct run *run, const GArray *values, GArray *rows);

/* The host's call that launched this work most often, or waited longest for it. May be NULL. */
const struct node *gpu_call_for(const struct run *run, const struct gpu_results *results,
                                const struct region *work, uint32_t rank, bool waits);
