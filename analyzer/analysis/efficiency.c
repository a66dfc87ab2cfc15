#include "analyzer/analysis/efficiency.h"

#include <math.h>

/* A rank's main thread between MPI_Init and MPI_Finalize. */
struct rank_times {
    double shares[SHARE_COUNT];
    double mpi_waiting;
    double other_waiting;
    double startup;
};

static void add_value(struct rank_times *times, const struct node *node, const struct value *value)
{
    enum activity_share own = region_activity(node->region);
    if (node_is_within(node, TRAITS_STARTUP)) {
        times->startup += value->metric == METRIC_TIME ? value->amount : 0;
    } else if (value->metric == METRIC_TIME) {
        times->shares[own] += value->amount;
    } else if (metrics[value->metric].class == CLASS_WAIT || value->metric == METRIC_FLUSH_WAIT) {
        times->shares[own] -= value->amount;
        times->shares[value->metric == METRIC_FLUSH_WAIT ? SHARE_TOOL : SHARE_WAITING] +=
            value->amount;
        if (value->metric != METRIC_FLUSH_WAIT)
            *(own == SHARE_MPI || value->metric == METRIC_WAIT_FILE ? &times->mpi_waiting
                                                                    : &times->other_waiting) +=
                value->amount;
    }
}

struct breakdown breakdown_of(const struct run *run, const struct ledger *values,
                              bool knows_all_waits)
{
    struct breakdown breakdown = {.efficiency = {NAN, NAN, NAN, NAN, NAN},
                                  .useful_seconds = g_new0(double, run->rank_count)};
    g_autofree struct rank_times *all = g_new0(struct rank_times, run->rank_count);
    FOR_EACH_ROW (const struct value, value, values)
        if (value->thread == 0)
            add_value(&all[value->rank], calltree_node(&run->tree, value->node), value);
    uint32_t ranks = run_recorded_ranks(run);
    bool lacks_ranks = run_lacks_ranks(run);
    double mean_useful = 0;
    double most_useful = 0;
    double ideal = 0;
    double elapsed = 0;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        if (!rank->is_recorded)
            continue;
        struct rank_times *times = &all[rank->rank];
        double *shares = times->shares;
        double span = MAX(rank->parallel_seconds - shares[SHARE_TOOL], 0);
        double useful = MAX(span - shares[SHARE_MPI] - times->mpi_waiting, 0);
        shares[SHARE_COMPUTE] = span - shares[SHARE_MPI] - shares[SHARE_WAITING] - shares[SHARE_IO];
        if (lacks_ranks) {
            shares[SHARE_MPI] += times->mpi_waiting;
            shares[SHARE_WAITING] = times->other_waiting;
            breakdown.partial_waiting_seconds += times->mpi_waiting / ranks;
        }
        breakdown.useful_seconds[rank->rank] = useful;
        for (int share = 0; share < SHARE_COUNT; share++)
            breakdown.shares[share] += MAX(shares[share], 0) / ranks;
        breakdown.startup_seconds += times->startup / ranks;
        mean_useful += useful / ranks;
        most_useful = MAX(most_useful, useful);
        ideal = MAX(ideal, useful + times->mpi_waiting);
        elapsed = MAX(elapsed, span);
    }

    if (!run->uses_mpi || most_useful <= 0 || run->gaps.far_ranks->len || lacks_ranks)
        return breakdown;
    breakdown.efficiency = (struct efficiency){mean_useful / elapsed, mean_useful / most_useful,
                                               most_useful / elapsed, NAN, NAN};
    if (knows_all_waits) {
        breakdown.efficiency.serialisation = most_useful / ideal;
        breakdown.efficiency.transfer = MIN(ideal / elapsed, 1);
    }
    return breakdown;
}

void breakdown_deinit(struct breakdown *breakdown)
{
    g_free(breakdown->useful_seconds);
}
