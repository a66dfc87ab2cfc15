/*
 * An analysis is a run's facts with what the passes found, summed up. It is made once and then only
 * read: text, CSV, JSON and HTML all render it.
 */
#pragma once

#include "analyzer/analysis/efficiency.h"
#include "analyzer/analysis/gpu_totals.h"
#include "analyzer/analysis/polling.h"
#include "analyzer/analysis/totals.h"
#include "analyzer/passes/pass.h"

typedef struct analysis {
    const struct run *run;
    struct results results;
    uint64_t tallies[TALLY_COUNT]; /* the run's and the graph's */
    GArray *clock_shifts;
    int64_t *usage_shifts_ns; /* by rank: what aligns the times of its usage */
    /* The profile's and the passes': by rank, node, thread and metric, each once. */
    struct ledger *values;
    struct totals *totals;
    struct breakdown breakdown;
    struct poller poller;
    struct gpu_totals gpus;
} Analysis;

/*
 * Takes the results. `graph` may be NULL. All processes must call this; only process 0's is whole.
 */
struct analysis *analysis_create(const struct run *run, const struct graph *graph,
                                 struct results results);
void analysis_destroy(struct analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_destroy)

/* A rank's points, at aligned times. `reader` is of the run's usage points. */
const GArray *analysis_usage_points(const struct analysis *analysis, struct ledger_reader *reader,
                                    uint32_t rank);

/* Whether the waits are from every rank and every message, for as long as the run was recorded. */
bool analysis_has_whole_trace(const struct analysis *analysis);

/* Only then is all other time in MPI known to be no waiting. */
bool analysis_knows_all_waits(const struct analysis *analysis);

/* One rank without teams waits for nobody, and its efficiencies say nothing. */
static inline bool analysis_is_serial(const struct analysis *analysis)
{
    return analysis->run->rank_count == 1 && !analysis->breakdown.has_teams;
}

/* The run's time on the mean rank, start-up and shutdown apart. */
double working_seconds(const struct analysis *analysis);
double share_of_run(const struct analysis *analysis, double seconds);
