#include "analyzer/measure/efficiency.h"

#include <math.h>

#include "runtime/support/lookup.h"

/* A rank's main thread between MPI_Init and MPI_Finalize. */
struct rank_times {
    double shares[SHARE_COUNT];
    double mpi_waiting;
    double startup;
};

void add_idle_threads(struct analysis *analysis)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(lookup_hash, NULL);
    g_autofree GSList **workers = g_new0(GSList *, analysis->rank_count);
    FOR_EACH_IN (const struct value, value, analysis->values)
        if (value->thread > 0 &&
            calltree_node(&analysis->tree, value->node)->region->traits & TRAIT_PARALLEL &&
            g_hash_table_add(seen, GSIZE_TO_POINTER(pair_key(value->rank, value->thread))))
            workers[value->rank] =
                g_slist_prepend(workers[value->rank], GUINT_TO_POINTER(value->thread));
    for (unsigned index = 0, count = analysis->values->len; index < count; index++) {
        struct value value = g_array_index(analysis->values, struct value, index);
        if (value.metric != METRIC_TIME || value.thread > 0 || !workers[value.rank] ||
            node_is_within(calltree_node(&analysis->tree, value.node), TRAIT_PARALLEL))
            continue;
        for (const GSList *worker = workers[value.rank]; worker; worker = worker->next)
            analysis_add_value(analysis, (struct value){value.node, value.rank,
                                                        GPOINTER_TO_UINT(worker->data),
                                                        METRIC_OMP_IDLE, value.amount});
    }
    for (uint32_t rank = 0; rank < analysis->rank_count; rank++) {
        analysis_rank(analysis, rank)->has_teams = workers[rank] != NULL;
        g_slist_free(workers[rank]);
    }
}

static void add_value(struct rank_times *times, const struct node *node, const struct value *value)
{
    const struct region *region = node->region;
    enum activity_share own = region->type == TYPE_MPI    ? SHARE_MPI
                              : region->type == TYPE_IO   ? SHARE_IO
                              : region->type == TYPE_TOOL ? SHARE_TOOL
                                                          : SHARE_COMPUTE;
    if (node_is_within(node, TRAITS_STARTUP)) {
        times->startup += value->metric == METRIC_TIME ? value->amount : 0;
    } else if (value->metric == METRIC_TIME) {
        times->shares[own] += value->amount;
    } else if (metrics[value->metric].class == CLASS_WAIT || value->metric == METRIC_FLUSH_WAIT) {
        times->shares[own] -= value->amount;
        times->shares[value->metric == METRIC_FLUSH_WAIT ? SHARE_TOOL : SHARE_WAITING] +=
            value->amount;
        times->mpi_waiting +=
            own == SHARE_MPI && value->metric != METRIC_FLUSH_WAIT ? value->amount : 0;
    }
}

static void fill_in_run(struct analysis *analysis)
{
    FOR_EACH (const struct node, node, analysis->tree.nodes)
        analysis->run.uses_mpi |= node->region->type == TYPE_MPI;
    FOR_EACH_IN (const struct rank_facts, rank, analysis->ranks)
        analysis->run.seconds = MAX(analysis->run.seconds, rank->seconds);
    if (analysis->run.traced_seconds == 0 && analysis->run.has_trace)
        analysis->run.traced_seconds = analysis->run.seconds;
}

void measure_efficiency(struct analysis *analysis)
{
    fill_in_run(analysis);
    g_autofree struct rank_times *all = g_new0(struct rank_times, analysis->rank_count);
    FOR_EACH_IN (const struct value, value, analysis->values)
        if (value->thread == 0)
            add_value(&all[value->rank], calltree_node(&analysis->tree, value->node), value);
    uint32_t ranks = analysis_recorded_ranks(analysis);
    double mean_useful = 0;
    double most_useful = 0;
    double ideal = 0;
    double elapsed = 0;
    FOR_EACH_IN (const struct rank_facts, rank, analysis->ranks) {
        if (!rank->is_recorded)
            continue;
        struct rank_times *times = &all[rank->rank];
        double *shares = times->shares;
        double span = MAX(rank->parallel_seconds - shares[SHARE_TOOL], 0);
        double useful = MAX(span - shares[SHARE_MPI] - times->mpi_waiting, 0);
        shares[SHARE_COMPUTE] = span - shares[SHARE_MPI] - shares[SHARE_WAITING] - shares[SHARE_IO];
        for (int share = 0; share < SHARE_COUNT; share++)
            analysis->shares[share] += MAX(shares[share], 0) / ranks;
        analysis->startup_seconds += times->startup / ranks;
        mean_useful += useful / ranks;
        most_useful = MAX(most_useful, useful);
        ideal = MAX(ideal, useful + times->mpi_waiting);
        elapsed = MAX(elapsed, span);
    }
    analysis->efficiency = (struct efficiency){NAN, NAN, NAN, NAN, NAN};
    if (!analysis->run.uses_mpi || most_useful <= 0)
        return;
    analysis->efficiency = (struct efficiency){mean_useful / elapsed, mean_useful / most_useful,
                                               most_useful / elapsed, NAN, NAN};
    if (analysis_knows_all_waits(analysis)) {
        analysis->efficiency.serialisation = most_useful / ideal;
        analysis->efficiency.transfer = MIN(ideal / elapsed, 1);
    }
}
