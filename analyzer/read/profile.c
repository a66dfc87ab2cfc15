#include "analyzer/read/profile.h"

#include "analyzer/shuffle/workers.h"
#include "runtime/support/lookup.h"

/* Less time than this outside all functions is the loader's, and is not shown. */
static const double LEAST_OUTSIDE_SHARE = 0.01;

static void add_value(struct run *run, const struct path_totals *totals, enum metric metric,
                      double amount)
{
    values_add(run->profile,
               (struct value){totals->node->id, totals->rank, totals->thread, metric, amount});
}

void profile_add(struct run *run, const struct path_totals *totals, double rank_seconds)
{
    const struct region *region = totals->region;
    if (region)
        workers_append(run->region_uses, &(struct region_use){totals->rank, region->id,
                                                              totals->visits, totals->buffer_bytes,
                                                              totals->otf2_bytes, totals->seconds});
    if (totals->node == run->tree.root &&
        (totals->thread > 0 || totals->seconds < LEAST_OUTSIDE_SHARE * rank_seconds))
        return;
    bool has_visits = region && !(region->traits & (TRAIT_CALLER | TRAITS_FOLDED));
    add_value(run, totals, METRIC_TIME, totals->seconds);
    add_value(run, totals, METRIC_VISITS, has_visits ? (double)totals->visits : 0);
    add_value(run, totals, METRIC_BYTES_SENT, (double)totals->bytes_sent);
    add_value(run, totals, METRIC_BYTES_RECEIVED, (double)totals->bytes_received);
}

void profile_add_transfers(struct run *run, const struct path_totals *totals, uint64_t bytes_put,
                           uint64_t bytes_got)
{
    add_value(run, totals, METRIC_BYTES_PUT, (double)bytes_put);
    add_value(run, totals, METRIC_BYTES_GOT, (double)bytes_got);
}

void profile_add_idle_threads(struct run *run)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(lookup_hash, NULL);
    g_autofree GSList **workers = g_new0(GSList *, run->rank_count);
    FOR_EACH_IN (const struct value, value, run->profile)
        if (value->thread > 0 &&
            calltree_node(&run->tree, value->node)->region->traits & TRAIT_PARALLEL &&
            g_hash_table_add(seen, GSIZE_TO_POINTER(pair_key(value->rank, value->thread))))
            workers[value->rank] =
                g_slist_prepend(workers[value->rank], GUINT_TO_POINTER(value->thread));
    for (unsigned index = 0, count = run->profile->len; index < count; index++) {
        struct value value = g_array_index(run->profile, struct value, index);
        if (value.metric != METRIC_TIME || value.thread > 0 || !workers[value.rank] ||
            node_is_within(calltree_node(&run->tree, value.node), TRAIT_PARALLEL))
            continue;
        for (const GSList *worker = workers[value.rank]; worker; worker = worker->next)
            values_add(run->profile,
                       (struct value){value.node, value.rank, GPOINTER_TO_UINT(worker->data),
                                      METRIC_OMP_IDLE, value.amount});
    }
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        run_rank_to_fill(run, rank)->has_teams = workers[rank] != NULL;
        g_slist_free(workers[rank]);
    }
}
