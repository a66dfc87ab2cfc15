/* The pass that finds when the GPUs are busy, and which kernels their hosts wait for. */
#pragma once

#include "analyzer/passes/pass.h"

/* One GPU of one rank, between MPI_Init and MPI_Finalize. Work that overlaps counts once. */
struct gpu_load {
    double kernel_seconds;
    double busy_seconds; /* with copies */
};

/* On process 0. The pass also gives their idle time, and the delay costs of waits for them. */
struct gpu_results {
    GArray *loads;
    GArray *ties;
};

pass_function measure_gpus;

/* NULL if the pass did not run, or if the run has no GPU. */
static inline const struct gpu_results *gpu_results_of(const struct results *results)
{
    return results_data(results, measure_gpus);
}
