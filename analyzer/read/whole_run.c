#include "analyzer/read/whole_run.h"

#include "analyzer/read/profile.h"
#include "analyzer/shuffle/cluster.h"

struct node_link {
    uint32_t parent;
    uint32_t region;
    uint32_t site;
};

/* Regions and sites have the same ids on all processes. Each process's nodes follow its root. */
static void join_trees(struct calltree *tree, GPtrArray *maps)
{
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct node_link));
    FOR_EACH (const struct node, node, tree->nodes)
        g_array_append_vals(links,
                            &(struct node_link){node->parent ? node->parent->id : NO_ID,
                                                node->region->id,
                                                node->site ? node->site->id : NO_ID},
                            1);
    cluster_gather(links);
    GArray *map = NULL;
    FOR_EACH_IN (const struct node_link, link, links) {
        uint32_t id = ROOT_NODE;
        if (link->parent == NO_ID || !map)
            g_ptr_array_add(maps, map = g_array_new(false, false, sizeof id));
        else
            id = calltree_child_at(tree,
                                   calltree_node(tree, g_array_index(map, uint32_t, link->parent)),
                                   tree->regions->pdata[link->region],
                                   link->site == NO_ID ? NULL : tree->sites->pdata[link->site])
                     ->id;
        g_array_append_val(map, id);
    }
}

void whole_run_gather(struct run *run)
{
    join_trees(&run->tree, run->node_maps);
    run_gather_values(run, run->profile);
    ledger_gather(run->traffic, NULL, NULL);
    ledger_gather(run->region_uses, NULL, NULL);
    cluster_sum(run->tallies, TALLY_COUNT);
    cluster_sum(run->gaps.omitted, OMISSION_COUNT);
    cluster_sum(&run->gaps.samples, 1);
    ledger_gather(run->counts.spells, NULL, NULL);
    cluster_sum(run->message_sizes, SIZE_CLASSES);
}

static void find_crowding(struct run *run)
{
    enum { MASK_WORDS = G_N_ELEMENTS(((struct usage *)NULL)->cpu_mask) };
    struct crowd {
        uint64_t mask[MASK_WORDS];
        uint64_t threads;
        uint64_t preemptions;
        bool has_teams;
    };
    const GPtrArray *hosts = run->hosts;
    g_autofree struct crowd *crowds = g_new0(struct crowd, hosts->len + 1);
    FOR_EACH_IN (const struct usage, usage, run->usage) {
        const struct rank_facts *rank = run_rank(run, usage->rank);
        crowds[usage->host].threads += rank->has_teams ? rank->thread_count : 1;
        crowds[usage->host].has_teams |= rank->has_teams;
        crowds[usage->host].preemptions += usage->preemptions;
        for (int word = 0; word < MASK_WORDS; word++)
            crowds[usage->host].mask[word] |= usage->cpu_mask[word];
    }
    for (unsigned host = 0; host < hosts->len; host++) {
        unsigned cores = 0;
        for (int word = 0; word < MASK_WORDS; word++)
            cores += __builtin_popcountll(crowds[host].mask[word]);
        if (cores && crowds[host].threads > cores) {
            run->crowding = (struct crowding){host, cores, crowds[host].threads,
                                              crowds[host].preemptions, crowds[host].has_teams};
            run->is_crowded = true;
            /* A rank also waits while those that share its core are being measured. */
            run->overhead_seconds *= (double)crowds[host].threads / cores;
            return;
        }
    }
}

/* Summaries have done this already. */
static void find_programs(struct run *run)
{
    if (run->programs.list->len)
        return;
    bool all_are_named = true;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        g_autofree char *name = trace_program_name(run->trace, rank->program_string);
        all_are_named &= name || !rank->is_recorded;
    }
    FOR_EACH_IN (struct rank_facts, rank, run->ranks) {
        g_autofree char *name =
            all_are_named ? trace_program_name(run->trace, rank->program_string) : NULL;
        if (rank->is_recorded)
            rank->program =
                programs_add_rank(&run->programs, rank->rank, name ? name : run->program, "");
    }
}

void whole_run_conclude(struct run *run)
{
    find_programs(run);
    if (run->samples)
        samples_finish(run->samples, &run->programs, run->rank_count);
    profile_add_idle_threads(run);
    FOR_EACH (const struct node, node, run->tree.nodes)
        run->uses_mpi |= node->region->type == TYPE_MPI;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        run->seconds = MAX(run->seconds, rank->seconds);
    if (run->trace && !run->is_trace_cut)
        run->traced_seconds = run->seconds;
    find_crowding(run);
    if (selection_is_part(&run->selection))
        g_array_set_size(run->usage, 0);
}
