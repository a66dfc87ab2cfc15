#include "analyzer/measure/pipeline.h"

#include "analyzer/engine/cluster.h"
#include "analyzer/match/matching.h"
#include "analyzer/measure/drawing.h"
#include "analyzer/measure/efficiency.h"
#include "analyzer/measure/measuring.h"
#include "analyzer/model/samples.h"
#include "analyzer/model/score.h"
#include "analyzer/read/events.h"

struct node_link {
    uint32_t parent;
    uint32_t region;
};

uint32_t node_at_home(const struct measuring_job *job, uint32_t rank, uint32_t node)
{
    if (G_LIKELY(job->node_maps->len == 1))
        return node;
    const GArray *map = job->node_maps->pdata[cluster_owner(rank, job->trace->rank_count)];
    return g_array_index(map, uint32_t, node);
}

static void run_stage(const char *title, const struct trace *trace, void (*work)(uint32_t, void *),
                      void *job)
{
    workers_run(title, cluster_first_rank(cluster_self(), trace->rank_count),
                cluster_first_rank(cluster_self() + 1, trace->rank_count), work, job);
}

/* Regions have the same ids on all processes. Each process's nodes follow its root. */
static GPtrArray *join_trees(struct calltree *tree)
{
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct node_link));
    FOR_EACH (const struct node, node, tree->nodes)
        g_array_append_vals(
            links, &(struct node_link){node->parent ? node->parent->id : NO_ID, node->region->id},
            1);
    cluster_gather(links);
    GPtrArray *maps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    GArray *map = NULL;
    FOR_EACH_IN (const struct node_link, link, links) {
        uint32_t id = ROOT_NODE;
        if (link->parent == NO_ID || !map)
            g_ptr_array_add(maps, map = g_array_new(false, false, sizeof id));
        else
            id = calltree_child(tree,
                                calltree_node(tree, g_array_index(map, uint32_t, link->parent)),
                                tree->regions->pdata[link->region])
                     ->id;
        g_array_append_val(map, id);
    }
    return maps;
}

static void gather_results(const struct measuring_job *job)
{
    struct analysis *analysis = job->analysis;
    unsigned own_values = analysis->values->len;
    cluster_gather(analysis->values);
    for (unsigned index = own_values; index < analysis->values->len; index++) {
        struct value *value = &g_array_index(analysis->values, struct value, index);
        value->node = node_at_home(job, value->rank, value->node);
    }
    cluster_gather(analysis->traffic);
    cluster_gather(analysis->score->uses);
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(uint64_t));
    if (cluster_self() > 0) {
        g_array_append_vals(counts, analysis->tallies, TALLY_COUNT);
        g_array_append_vals(counts, analysis->message_sizes, SIZE_CLASSES);
    }
    cluster_gather(counts);
    for (unsigned index = 0; index < counts->len; index++) {
        unsigned place = index % (TALLY_COUNT + SIZE_CLASSES);
        *(place < TALLY_COUNT ? &analysis->tallies[place]
                              : &analysis->message_sizes[place - TALLY_COUNT]) +=
            g_array_index(counts, uint64_t, index);
    }
}

static void match(struct matching_job *job, bool repairs_clocks)
{
    const struct post_office *office = job->office;
    mail_deliver(office->own_collectives);
    run_stage("Matching collectives", job->trace, number_collectives, job);
    mail_deliver(office->sends);
    mail_deliver(office->receives);
    mail_deliver(office->collectives);
    bool surveys = repairs_clocks && job->clocks->count > 1;
    for (int pass = !surveys; pass < 2; pass++) {
        job->is_survey = pass == 0;
        run_stage(job->is_survey ? "Comparing clocks" : "Matching messages", job->trace,
                  match_messages, job);
        run_stage(job->is_survey ? "Comparing clocks" : "Matching collectives", job->trace,
                  match_collectives, job);
        if (job->is_survey)
            clocks_align(job->clocks, job->analysis->clock_shifts);
    }
    if (!surveys)
        job->analysis->tallies[TALLY_VIOLATIONS] = job->analysis->tallies[TALLY_VIOLATIONS_LEFT];
}

static void sweep_stage(uint32_t unused, void *job)
{
    sweep_waits(job);
}

static void find_causes(struct measuring_job *job)
{
    run_stage("Finding causes", job->trace, sum_intervals, job);
    mail_deliver(job->office->sides);
    workers_run("Tracing delays back", 0, cluster_self() == 0, sweep_stage, job);
    mail_deliver(job->office->stretches);
    run_stage("Following the critical path", job->trace, charge_stretches, job);
    job->analysis->has_causes = true;
}

static void follow_time_lines(struct measuring_job *job)
{
    mail_deliver(job->office->steps);
    mail_deliver(job->office->syncs);
    /* Without some rank's events, the blame for its delays would fall on others. */
    bool is_damaged = false;
    FOR_EACH_IN (const struct rank_facts, rank, job->analysis->ranks)
        is_damaged |= rank->damage != DAMAGE_NONE;
    if (!is_damaged)
        find_causes(job);
    if (job->timeline)
        run_stage("Drawing the time line", job->trace, draw_rank, job);
}

static void set_up_office(struct post_office *office, uint32_t rank_count, bool finds_causes)
{
    *office = (struct post_office){
        .steps = finds_causes ? mail_create(rank_count) : NULL,
        .sends = mail_create(rank_count),
        .receives = mail_create(rank_count),
        .own_collectives = mail_create(rank_count),
        .collectives = mail_create(rank_count),
        .waits = mail_create(rank_count),
        .syncs = finds_causes ? mail_create(rank_count) : NULL,
        .sides = mail_create(rank_count),
        .stretches = mail_create(rank_count),
    };
}

static void close_office(struct post_office *office)
{
    struct mail *mails[] = {office->steps,           office->sends,       office->receives,
                            office->own_collectives, office->collectives, office->waits,
                            office->syncs,           office->sides,       office->stretches};
    for (size_t index = 0; index < G_N_ELEMENTS(mails); index++)
        g_clear_pointer(&mails[index], mail_destroy);
}

static void analyse_trace(const struct experiment *experiment,
                          const struct analysis_options *options, struct analysis *analysis)
{
    const struct trace *trace = experiment->trace;
    struct post_office office;
    set_up_office(&office, trace->rank_count, options->finds_causes || options->excerpt);
    g_autoptr(GArray) flushes = g_array_new(false, false, sizeof(struct flush));
    events_read(&(struct reading_job){trace, analysis, options->profile_only ? NULL : &office,
                                      experiment->summaries, flushes});
    analysis->tallies[TALLY_FLUSHES] =
        cluster_self() == 0 ? MAX(analysis->tallies[TALLY_FLUSHES], flushes->len) : 0;
    g_autoptr(GPtrArray) node_maps = join_trees(&analysis->tree);
    analysis->timeline = options->excerpt          ? timeline_plan_arrows(trace, options->excerpt)
                         : options->draws_timeline ? timeline_plan(trace, analysis)
                                                   : NULL;
    struct clocks *clocks = clocks_create(trace);
    struct measuring_job job = {trace,   analysis,           &office,  clocks,
                                flushes, analysis->timeline, node_maps};
    if (!options->profile_only) {
        match(&(struct matching_job){trace, analysis, &office, clocks, false, analysis->timeline},
              options->repairs_clocks);
        mail_deliver(office.waits);
        run_stage("Measuring waits", trace, settle_waits, &job);
    }
    if (options->excerpt)
        excerpt_walk(options->excerpt, &job);
    else if (!options->profile_only && options->finds_causes)
        follow_time_lines(&job);
    gather_results(&job);
    clocks_destroy(clocks);
    close_office(&office);
}

bool pipeline_run(const struct experiment *experiment, const struct analysis_options *options,
                  struct analysis *analysis, GError **error)
{
    if (experiment->trace && !(options->profile_only && experiment->summaries))
        analyse_trace(experiment, options, analysis);
    bool is_sound = store_check(error);
    if (!cluster_agree(is_sound))
        return is_sound &&
               fail(error,
                    "another process could not keep its records; check TMPDIR on every node");
    if (cluster_self() > 0)
        return true;
    if (!analysis_recorded_ranks(analysis))
        return fail(error, "the trace of %s holds no events that can be read",
                    analysis->run.program);
    if (analysis->samples)
        samples_finish(analysis->samples, analysis_recorded_ranks(analysis));
    add_idle_threads(analysis);
    analysis->totals = totals_create(analysis);
    measure_efficiency(analysis);
    return true;
}
