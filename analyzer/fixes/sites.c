#include "analyzer/fixes/sites.h"

#include "runtime/support/lookup.h"

static void add_path(struct fix *site, const struct node *node, const struct total *totals)
{
    const struct total *total = &totals[node->id];
    if (!site->node || total->time.max > totals[site->node->id].time.max) {
        site->node = node;
        site->total.time.max_rank = total->time.max_rank;
        site->total.time.ranks = total->time.ranks;
        site->total.max_thread = total->max_thread;
    }
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        site->total.sums[metric] += total->sums[metric];
    site->total.time.mean += total->time.mean;
    site->total.time.max += total->time.max;
    site->total.thread_mean += total->thread_mean;
}

GArray *sites_list(const struct run *run, const struct totals *totals,
                   const struct program *program)
{
    GArray *sites = LIST_OF(fix);
    g_autoptr(GHashTable) numbers = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH (const struct node, node, run->tree.nodes) {
        const struct region *region = node->region;
        bool is_before_mpi = !node->parent && run->has_hooks && run->uses_mpi;
        if (is_before_mpi || node_is_within(node, TRAITS_STARTUP) ||
            !totals->nodes[node->id].program)
            continue;
        bool is_call = region->type == TYPE_MPI || region == run->tree.after_call;
        uint32_t origin = is_call ? node_origin(node) : NO_ID;
        bool is_in_team = node_is_within(node, TRAIT_PARALLEL);
        void *key = GSIZE_TO_POINTER(pair_key(2 * region->id + is_in_team, origin));
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (!number) {
            g_array_append_vals(sites,
                                &(struct fix){.program = program,
                                              .region = region,
                                              .origin = origin,
                                              .is_in_team = is_in_team},
                                1);
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number = sites->len));
        }
        add_path(fix_at(sites, number - 1), node, totals->nodes);
    }
    /* The maxima of several paths may be on different ranks. */
    FOR_EACH_IN (struct fix, site, sites)
        if (site->origin == NO_ID)
            site->total = *totals_of_part(totals, site->region, site->is_in_team);
    return sites;
}
