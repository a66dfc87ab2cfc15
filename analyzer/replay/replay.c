#include "analyzer/replay/replay.h"

#include "analyzer/replay/forward.h"
#include "analyzer/replay/lanes.h"
#include "analyzer/replay/work.h"
#include "analyzer/shuffle/cluster.h"

enum { MOST_LANES = 64, MOST_SWEEPS = 4, FEW_LOCATIONS = 1024 };

static const double NOTABLE_WAITS = 0.05; /* of the ranks' time */

/* Much time in waits whose ends the trace does not link to their causes. */
static enum obstacle find_loose_waits(const struct run *run, const struct ledger *values)
{
    double all_seconds = 0;
    bool has_threads = false;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        all_seconds += rank->parallel_seconds;
        has_threads |= rank->thread_count > 1;
    }
    if (!has_threads)
        return NO_OBSTACLE;
    double mpi_seconds = 0;
    double task_seconds = 0;
    FOR_EACH_ROW (const struct value, value, values) {
        const struct node *node = calltree_node(&run->tree, value->node);
        double seconds = value->metric == METRIC_TIME ? value->amount : 0;
        if (value->thread > 0 && node->region->type == TYPE_MPI &&
            !node_is_within(node, TRAIT_PARALLEL | TRAITS_STARTUP))
            mpi_seconds += seconds;
        task_seconds += node->region->traits & TRAIT_TASK_WAIT ? seconds : 0;
    }
    return mpi_seconds > NOTABLE_WAITS * all_seconds    ? OBSTACLE_THREADS
           : task_seconds > NOTABLE_WAITS * all_seconds ? OBSTACLE_TASKS
                                                        : NO_OBSTACLE;
}

enum obstacle replay_obstacle(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        if (!rank->is_recorded || rank->damage || rank->last_time == NO_TIME)
            return OBSTACLE_RANKS;
    bool is_first = cluster_self() == 0;
    enum obstacle loose = is_first ? find_loose_waits(run, analysis->values) : NO_OBSTACLE;
    return !cluster_agree(loose != OBSTACLE_THREADS)                       ? OBSTACLE_THREADS
           : !cluster_agree(loose != OBSTACLE_TASKS)                       ? OBSTACLE_TASKS
           : !cluster_agree(!is_first || !analysis->tallies[TALLY_HIDDEN]) ? OBSTACLE_MESSAGES
           : !cluster_agree(!is_first || !run->is_trace_cut)               ? OBSTACLE_CUT
                                                                           : NO_OBSTACLE;
}

struct replay *replay_create(const struct pass_input *input, const struct plan *plan)
{
    const struct run *run = input->run;
    struct replay *replay = g_new(struct replay, 1);
    *replay = (struct replay){{run, input->graph, plan, g_ptr_array_new_with_free_func(g_free)},
                              .start = INT64_MAX};
    FOR_EACH (const struct program, program, run->programs.list)
        g_ptr_array_add(replay->stage.roles, plan_roles(plan, run, program->id));
    int64_t end = INT64_MIN;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        uint32_t location = run->trace->first_locations[rank->rank];
        replay->start =
            MIN(replay->start, clocks_aligned(input->graph->clocks, location, replayed_from(rank)));
        end = MAX(end, clocks_aligned(input->graph->clocks, location, replayed_until(rank)));
    }
    replay->measured_seconds = to_seconds(MAX(end - replay->start, 0));
    replay->work = work_collect(&replay->stage);
    return replay;
}

void replay_destroy(struct replay *replay)
{
    g_ptr_array_unref(replay->stage.roles);
    shuffle_destroy(replay->work);
    g_free(replay);
}

struct replay_job {
    const struct replay *replay;
    struct scenario *scenarios;
    size_t count;
    size_t part_length;
};

static void run_part(uint32_t part, void *data)
{
    const struct replay_job *job = data;
    const struct replay *replay = job->replay;
    size_t end = MIN((part + 1) * job->part_length, job->count);
    size_t most_lanes = MOST_LANES;
    for (size_t done = part * job->part_length; done < end;) {
        size_t count = MIN(end - done, most_lanes);
        if (sweep_forward(&replay->stage, replay->work, replay->start, job->scenarios + done,
                          count))
            done += count;
        else
            most_lanes = lanes_in((count - 1) / 2 / LANE_GROUP + 1);
    }
}

void replay_run(const struct replay *replay, struct scenario *scenarios, size_t count)
{
    if (!count)
        return;
    /* Each sweep holds a state of its own. */
    size_t sweeps = replay->stage.run->trace->locations->len > FEW_LOCATIONS
                        ? 1
                        : MIN(workers_count(), MOST_SWEEPS);
    size_t part_length = lanes_in(MAX((count - 1) / sweeps / LANE_GROUP + 1, 2));
    workers_run("Replaying", 0, (count - 1) / part_length + 1, run_part,
                &(struct replay_job){replay, scenarios, count, part_length});
}
