#include "analyzer/analysis/totals.h"

#include "runtime/support/lookup.h"

/* One rank's time in one call path or region. */
struct tally_by_thread {
    struct total *total;
    GArray *seconds;
    bool is_in_team;
};

static void tally_destroy(void *data)
{
    g_array_unref(((struct tally_by_thread *)data)->seconds);
    g_free(data);
}

static void add_time(struct lookup *tallies, struct total *total, const struct value *value,
                     bool is_in_team, bool is_on_gpu)
{
    /* A kernel's time is that on all the streams of its rank. */
    uint32_t thread = is_on_gpu ? 0 : value->thread;
    struct tally_by_thread *tally = lookup_make(tallies, (uintptr_t)total, sizeof *tally);
    if (!tally->total)
        *tally = (struct tally_by_thread){total, g_array_new(false, true, sizeof(double)), false};
    if (thread >= tally->seconds->len)
        g_array_set_size(tally->seconds, thread + 1);
    g_array_index(tally->seconds, double, thread) += value->amount;
    tally->is_in_team |= is_in_team;
}

static void close_tally(const struct tally_by_thread *tally, uint32_t rank,
                        const struct program *program, uint32_t team_size)
{
    double sum = 0;
    uint32_t threads = 0;
    uint32_t slowest = 0;
    const double *seconds = (const double *)tally->seconds->data;
    for (uint32_t thread = 0; thread < tally->seconds->len; thread++) {
        sum += seconds[thread];
        threads += seconds[thread] > 0;
        if (seconds[thread] > seconds[slowest])
            slowest = thread;
    }
    struct total *total = tally->total;
    spread_add(&total->time, seconds[slowest], rank);
    total->max_thread = total->time.max_rank == rank ? slowest : total->max_thread;
    total->thread_mean += sum / MAX(threads, tally->is_in_team ? team_size : 1);
    total->time.ranks += total->program == program ? 0 : program->ranks->len;
    total->program = program;
}

static void add_rank(struct totals *totals, const struct run *run, const GArray *values,
                     const struct program *program, uint32_t rank)
{
    struct lookup tallies;
    lookup_init(&tallies, tally_destroy);
    g_autoptr(GHashTable) team = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (const struct value, value, values) {
        if (value->metric >= METRIC_COUNT)
            continue;
        const struct node *node = calltree_node(&run->tree, value->node);
        bool is_parallel = node_is_within(node, TRAIT_PARALLEL);
        struct total *all[] = {&totals->nodes[node->id], &totals->regions[node->region->id],
                               totals->parts ? &totals->parts[2 * node->region->id + is_parallel]
                                             : NULL};
        bool is_in_team = value->metric == METRIC_TIME && is_parallel;
        if (is_in_team)
            g_hash_table_add(team, GUINT_TO_POINTER(value->thread));
        totals->sums[value->metric] += value->amount;
        for (size_t index = 0; index < G_N_ELEMENTS(all) && all[index]; index++) {
            all[index]->sums[value->metric] += value->amount;
            if (value->metric == METRIC_TIME)
                add_time(&tallies, all[index], value, is_in_team, node_is_gpu_work(node));
        }
    }
    uint64_t key;
    struct tally_by_thread *tally;
    LOOKUP_EACH (&tallies, key, tally)
        close_tally(tally, rank, program, g_hash_table_size(team));
    lookup_deinit(&tallies);
}

static void take_means(struct total *totals, unsigned count)
{
    for (unsigned index = 0; index < count; index++) {
        struct total *total = &totals[index];
        spread_finish(&total->time);
        total->thread_mean /= MAX(total->time.ranks, 1);
    }
}

struct totals *totals_create(const struct run *run, const struct ledger *values,
                             const struct program *only)
{
    struct totals *totals = g_new0(struct totals, 1);
    totals->nodes = g_new0(struct total, run->tree.nodes->len);
    totals->regions = g_new0(struct total, run->tree.regions->len);
    bool has_teams = false;
    FOR_EACH (const struct node, node, run->tree.nodes)
        has_teams |= node_is_within(node, TRAIT_PARALLEL);
    unsigned part_count = has_teams ? 2 * run->tree.regions->len : 0;
    totals->parts = g_new0(struct total, part_count);
    FOR_EACH (const struct program, program, run->programs.list) {
        if (only && program != only)
            continue;
        g_auto(LedgerReader) reader = ledger_read(values);
        FOR_EACH_IN (const uint32_t, rank, program->ranks)
            add_rank(totals, run, ledger_page(&reader, *rank), program, *rank);
    }
    take_means(totals->nodes, run->tree.nodes->len);
    take_means(totals->regions, run->tree.regions->len);
    take_means(totals->parts, part_count);
    return totals;
}

void totals_destroy(struct totals *totals)
{
    g_free(totals->nodes);
    g_free(totals->regions);
    g_free(totals->parts);
    g_free(totals);
}

double total_waiting(const struct total *total)
{
    double seconds = 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (metrics[metric].class == CLASS_WAIT)
            seconds += total->sums[metric];
    return seconds;
}
