#include "analyzer/fixes/hot_spots.h"

/* A thread that works has this many times the CPU time of one that only waits for it. */
static const double LEADING_RATIO = 4;
static const double LEAST_WORKING_SHARE = 0.25;

static uint32_t leading_thread(const struct rank_facts *rank, const GArray *core_times)
{
    double main_seconds = 0;
    const struct core_time *busiest = NULL;
    FOR_EACH_IN (const struct core_time, time, core_times) {
        main_seconds = time->thread == 0 ? time->cpu_seconds : main_seconds;
        busiest = !busiest || time->cpu_seconds > busiest->cpu_seconds ? time : busiest;
    }
    return busiest && !rank->has_teams && busiest->cpu_seconds > LEADING_RATIO * main_seconds &&
                   busiest->cpu_seconds + busiest->ready_seconds >
                       LEAST_WORKING_SHARE * rank->parallel_seconds
               ? busiest->thread
               : 0;
}

/* Another tool gives no CPU times, and in a runtime of tasks its first thread may do nothing. */
static uint32_t longest_thread(const struct rank_facts *rank, const GArray *values)
{
    g_autofree double *seconds = g_new0(double, rank->thread_count + 1);
    uint32_t longest = 0;
    FOR_EACH_IN (const struct value, value, values) {
        if (value->metric != METRIC_TIME || value->thread >= rank->thread_count)
            continue;
        seconds[value->thread] += value->amount;
        longest = seconds[value->thread] > seconds[longest] ? value->thread : longest;
    }
    return !rank->has_teams && seconds[longest] > LEADING_RATIO * seconds[0] ? longest : 0;
}

/* In loose samples, time in a library is that of the function that called it. */
static const struct region *holder_of(const struct node *node)
{
    const struct node *own = node;
    while (own->parent && own->region->traits & TRAIT_LIBRARY)
        own = own->parent;
    return (own->parent ? own : node)->region;
}

/* By region, and by whether it is in a team. Returns whether all leading threads are main ones. */
static bool sum_seconds(const struct run *run, const struct program *program, double *seconds)
{
    bool is_loose = run_has_loose_samples(run);
    const struct calltree *tree = is_loose ? &run->samples->tree : &run->tree;
    g_auto(LedgerReader) values = ledger_read(is_loose ? run->samples->values : run->profile);
    g_auto(LedgerReader) core_times = ledger_read(run->core_times.threads);
    bool is_on_main = true;
    FOR_EACH_IN (const uint32_t, rank, program->ranks) {
        const GArray *own = ledger_page(&values, *rank);
        uint32_t thread =
            run->is_ours ? leading_thread(run_rank(run, *rank), ledger_page(&core_times, *rank))
                         : longest_thread(run_rank(run, *rank), own);
        is_on_main &= thread == 0;
        FOR_EACH_IN (const struct value, value, own) {
            const struct node *node = calltree_node(tree, value->node);
            if (value->metric == METRIC_TIME &&
                (value->thread == thread || node_is_gpu_work(node)) &&
                !node_is_within(node, TRAITS_STARTUP))
                seconds[is_loose ? 2 * holder_of(node)->id
                                 : 2 * node->region->id + node_is_within(node, TRAIT_PARALLEL)] +=
                    value->amount / program->ranks->len;
        }
    }
    return is_on_main;
}

GArray *hot_spots_list(const struct run *run, const GArray *sites, const struct program *program)
{
    bool is_loose = run_has_loose_samples(run);
    const GPtrArray *regions = (is_loose ? &run->samples->tree : &run->tree)->regions;
    g_autofree double *seconds = g_new0(double, 2 * (size_t)regions->len);
    bool is_on_main = sum_seconds(run, program, seconds);
    g_autoptr(GArray) sampled = LIST_OF(fix);
    FOR_EACH (const struct region, region, is_loose ? regions : NULL)
        g_array_append_vals(
            sampled,
            &(struct fix){
                .program = program, .node = run->tree.root, .region = region, .origin = NO_ID},
            1);
    GArray *spots = LIST_OF(fix);
    FOR_EACH_IN (const struct fix, site, is_loose ? sampled : sites) {
        struct fix spot = *site;
        spot.is_sampled = is_loose || !is_on_main;
        spot.stake_seconds = seconds[2 * site->region->id + site->is_in_team] / 2;
        if (spot.stake_seconds > 0 && site->region->type != TYPE_IO &&
            !(site->region->traits & TRAIT_UNNAMED))
            g_array_append_val(spots, spot);
    }
    return spots;
}
