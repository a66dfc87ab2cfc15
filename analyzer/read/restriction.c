#include "analyzer/read/restriction.h"

#include <math.h>

#include "analyzer/read/profile.h"
#include "analyzer/shuffle/cluster.h"
#include "runtime/support/lookup.h"

struct timing_job {
    struct run *run;
    const struct graph *graph;
    GArray *facts;
    GArray *workers; /* of uint32_t: the locations that join teams */
};

/* A location's time. */
struct timing {
    struct lookup by_node; /* these three: within the window */
    int64_t ns;
    int64_t parallel_ns;
    int64_t outside_ns; /* these two: in the whole trace */
    bool joins_teams;
};

/* Only process 0 has the summaries' profile. */
static void keep_outside_times(struct run *run, bool has_summaries)
{
    g_autoptr(GArray) seconds =
        g_array_set_size(g_array_new(false, true, sizeof(double)), run->rank_count);
    FOR_EACH_ROW (const struct value, value, run->profile)
        if (value->node == ROOT_NODE && value->metric == METRIC_TIME)
            g_array_index(seconds, double, value->rank) += value->amount;
    cluster_broadcast(seconds);
    FOR_EACH_IN (struct rank_facts, rank, run->ranks)
        rank->outside_seconds = has_summaries ? g_array_index(seconds, double, rank->rank) : NAN;
}

void restriction_begin(struct run *run, const GArray *windows, const struct selection *selection,
                       bool has_summaries)
{
    run->selection = *selection;
    keep_outside_times(run, has_summaries);
    FOR_EACH_IN (const struct rank_window, window, windows)
        run_rank_to_fill(run, window->rank)->window = window->span;
    run_forget_totals(run);
    run->overhead_seconds = NAN;
    run->writing_seconds = 0;
}

/* Time outside all regions is the program's only in our traces, and not in a pause. */
static void time_location(const struct run *run, struct stretch_reader stretch,
                          const struct rank_facts *facts, struct timing *timing)
{
    struct time_span whole = {facts->first_time, INT64_MAX};
    struct time_span window = span_common(whole, facts->window);
    struct time_span parallel = span_common(window, rank_parallel_span(facts));
    while (stretches_next(&stretch)) {
        if (stretch.node == ROOT_NODE && run->is_windowed)
            continue;
        if (stretch.node == ROOT_NODE)
            timing->outside_ns += span_overlap(whole, stretch.start, stretch.end);
        else if (!timing->joins_teams)
            timing->joins_teams =
                calltree_node(&run->tree, stretch.node)->region->traits & TRAIT_PARALLEL;
        int64_t ns = span_overlap(window, stretch.start, stretch.end);
        timing->ns += ns;
        timing->parallel_ns += span_overlap(parallel, stretch.start, stretch.end);
        if (ns && (stretch.node != ROOT_NODE || run->trace->is_ours))
            *(int64_t *)lookup_make(&timing->by_node, stretch.node, sizeof ns) += ns;
    }
}

/* In the trace that time has the runtime's own start and end too. */
static double shown_share_of_outside(const struct rank_facts *facts, const struct timing *timing)
{
    double seconds = to_seconds(timing->outside_ns);
    return isnan(facts->outside_seconds) ? profile_shows_outside(seconds, facts->seconds)
                                         : facts->outside_seconds / MAX(seconds, 1e-9);
}

static void sum_location(const struct timing_job *job, struct merge *packs, uint32_t location,
                         struct rank_facts *facts)
{
    struct run *run = job->run;
    uint32_t thread = trace_location(run->trace, location)->thread;
    struct timing timing = {0};
    lookup_init(&timing.by_node, g_free);
    time_location(run, (struct stretch_reader){packs, location}, facts, &timing);
    double outside_share = shown_share_of_outside(facts, &timing);
    if (thread == 0) {
        facts->seconds = to_seconds(timing.ns);
        facts->parallel_seconds = to_seconds(timing.parallel_ns);
    } else if (timing.joins_teams) {
        workers_append(job->workers, &location);
    }
    uint64_t id;
    const int64_t *ns;
    LOOKUP_EACH (&timing.by_node, id, ns) {
        const struct node *node = calltree_node(&run->tree, id);
        profile_add(run,
                    &(struct path_totals){node, node->parent ? node->region : NULL, facts->rank,
                                          thread,
                                          to_seconds(*ns) * (node->parent ? 1 : outside_share)},
                    0);
    }
    lookup_deinit(&timing.by_node);
}

static void sum_rank(uint32_t rank, void *data)
{
    const struct timing_job *job = data;
    struct rank_facts facts = *run_rank(job->run, rank);
    const uint32_t *first = &job->run->trace->first_locations[rank];
    struct merge packs;
    merge_init(&packs, job->graph->stretches, rank, READ_AND_KEEP);
    for (uint32_t location = first[0]; location < first[1]; location++)
        sum_location(job, &packs, location, &facts);
    merge_deinit(&packs);
    workers_append(job->facts, &facts);
}

void restriction_add_times(struct run *run, const struct graph *graph)
{
    g_autoptr(GArray) facts = LIST_OF(rank_facts);
    g_autoptr(GArray) workers = g_array_new(false, false, sizeof(uint32_t));
    shuffle_flush(graph->stretches);
    workers_run_ranks("Timing the window", run->trace->rank_count, sum_rank,
                      &(struct timing_job){run, graph, facts, workers});
    cluster_share(facts);
    cluster_share(workers);
    FOR_EACH_IN (const uint32_t, location, workers)
        g_array_index(run->trace->locations, struct location, *location).joins_teams = true;
    bool reaches_end = false;
    bool reaches_cut = false;
    FOR_EACH_IN (const struct rank_facts, rank, facts) {
        *run_rank_to_fill(run, rank->rank) = *rank;
        reaches_end |= rank->window.until >= rank->last_time;
        reaches_cut |= rank->window.until >= rank->last_time && rank->finalize_enter == NO_TIME;
    }
    run->seconds = 0;
    run->is_trace_cut &= reaches_cut;
    if (!reaches_end)
        g_clear_pointer(&run->stops, stops_destroy);
}
