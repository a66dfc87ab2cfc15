#include "analyzer/read/profile.h"

bool profile_shows_outside(double outside_seconds, double rank_seconds)
{
    static const double LEAST_SHARE = 0.01;
    return outside_seconds >= LEAST_SHARE * rank_seconds;
}

static void add_value(struct run *run, const struct path_totals *totals, enum metric metric,
                      double amount)
{
    values_add(run->profile,
               (struct value){totals->node->id, totals->rank, totals->thread, metric, amount});
}

void profile_add(struct run *run, const struct path_totals *totals, double rank_seconds)
{
    const struct region *region = totals->region;
    if (totals->node == run->tree.gpus)
        return;
    if (region)
        ledger_add(run->region_uses, totals->rank,
                   &(struct region_use){totals->rank, region->id, totals->visits,
                                        totals->buffer_bytes, totals->otf2_bytes, totals->seconds});
    const struct part *parts =
        totals->parts ? (const struct part *)totals->parts->data : &(struct part){totals->node, 1};
    double outside_seconds = 0;
    for (unsigned index = 0; index < (totals->parts ? totals->parts->len : 1); index++) {
        double seconds = parts[index].share * totals->seconds;
        if (parts[index].node == run->tree.root)
            outside_seconds += seconds;
        else
            values_add(run->profile, (struct value){parts[index].node->id, totals->rank,
                                                    totals->thread, METRIC_TIME, seconds});
    }
    if (totals->node == run->tree.root &&
        (totals->thread > 0 || !profile_shows_outside(outside_seconds, rank_seconds)))
        return;
    bool has_visits = region && !(region->traits & (TRAIT_CALLER | TRAITS_FOLDED));
    add_value(run, totals, METRIC_TIME, outside_seconds);
    add_value(run, totals, METRIC_VISITS, has_visits ? (double)totals->visits : 0);
    add_value(run, totals, METRIC_BYTES_SENT, (double)totals->bytes_sent);
    add_value(run, totals, METRIC_BYTES_RECEIVED, (double)totals->bytes_received);
    add_value(run, totals, METRIC_BYTES_COPIED, (double)totals->bytes_copied);
}

void profile_add_counted(struct run *run, const struct path_totals *totals, const struct node *node)
{
    values_add(run->profile, (struct value){node->id, totals->rank, totals->thread, METRIC_VISITS,
                                            (double)totals->visits});
}

void profile_add_transfers(struct run *run, const struct path_totals *totals, uint64_t bytes_put,
                           uint64_t bytes_got)
{
    add_value(run, totals, METRIC_BYTES_PUT, (double)bytes_put);
    add_value(run, totals, METRIC_BYTES_GOT, (double)bytes_got);
}

/* Returns whether the rank, whose values these are, has any workers. */
static bool add_idle_workers(struct run *run, uint32_t rank, const GArray *values)
{
    g_autoptr(GHashTable) workers = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (const struct value, value, values)
        if (value->thread > 0 &&
            calltree_node(&run->tree, value->node)->region->traits & TRAIT_PARALLEL)
            g_hash_table_add(workers, GUINT_TO_POINTER(value->thread));
    if (selection_is_part(&run->selection))
        for (uint32_t index = run->trace->first_locations[rank];
             index < run->trace->first_locations[rank + 1]; index++)
            if (trace_location(run->trace, index)->joins_teams)
                g_hash_table_add(workers,
                                 GUINT_TO_POINTER(trace_location(run->trace, index)->thread));
    g_autoptr(GList) threads = g_hash_table_get_keys(workers);
    FOR_EACH_IN (const struct value, value, values) {
        if (value->metric != METRIC_TIME || value->thread > 0 || !threads ||
            node_is_within(calltree_node(&run->tree, value->node), TRAIT_PARALLEL))
            continue;
        for (const GList *thread = threads; thread; thread = thread->next)
            values_add(run->profile,
                       (struct value){value->node, value->rank, GPOINTER_TO_UINT(thread->data),
                                      METRIC_OMP_IDLE, value->amount});
    }
    return threads != NULL;
}

void profile_add_idle_threads(struct run *run)
{
    FOR_EACH_PAGE (page, run->profile)
        run_rank_to_fill(run, page.key)->has_teams = add_idle_workers(run, page.key, page.rows);
}
