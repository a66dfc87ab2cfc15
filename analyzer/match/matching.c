#include "analyzer/match/matching.h"

#include "analyzer/match/collectives.h"
#include "analyzer/match/epochs.h"
#include "analyzer/match/gpus.h"
#include "analyzer/match/messages.h"
#include "analyzer/match/progress.h"
#include "analyzer/match/thread_locks.h"
#include "analyzer/match/window_locks.h"
#include "analyzer/match/windows.h"

static void align_clocks(struct matching_job job)
{
    uint32_t rank_count = job.run->trace->rank_count;
    job.survey = alignment_create(job.run, job.graph->clocks);
    workers_run_ranks("Comparing clocks", rank_count, match_messages, &job);
    workers_run_ranks("Comparing clocks", rank_count, match_collectives, &job);
    alignment_apply(job.survey);
    alignment_destroy(job.survey);
}

static void match_transfers(struct matching_job job)
{
    uint32_t rank_count = job.run->trace->rank_count;
    job.stalls = shuffle_create(rank_count);
    workers_run_ranks("Matching messages", rank_count, match_messages, &job);
    workers_run_ranks("Matching collectives", rank_count, match_collectives, &job);
    shuffle_finish(job.stalls);
    workers_run_ranks("Matching overlaps", rank_count, match_progress, &job);
    shuffle_destroy(job.stalls);
}

static bool has_exclusive_locks(const struct run *run)
{
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        if (rank->has_exclusive_locks)
            return true;
    return false;
}

static void match_accesses(struct matching_job job)
{
    uint32_t rank_count = job.run->trace->rank_count;
    job.epoch_calls = shuffle_create(rank_count);
    job.window_locks = has_exclusive_locks(job.run) ? shuffle_create(rank_count) : NULL;
    shuffle_finish(job.draft->window_calls);
    workers_run_ranks("Matching epochs", rank_count, follow_windows, &job);
    shuffle_finish(job.epoch_calls);
    workers_run_ranks("Matching epochs", rank_count, match_epochs, &job);
    shuffle_destroy(job.epoch_calls);
    if (job.window_locks) {
        shuffle_finish(job.window_locks);
        workers_run_ranks("Matching locks", rank_count, match_window_locks, &job);
        shuffle_destroy(job.window_locks);
    }
    shuffle_finish(job.draft->lock_calls);
    workers_run_ranks("Matching locks", rank_count, match_thread_locks, &job);
}

struct graph *match(const struct run *run, struct draft *draft, bool repairs_clocks)
{
    struct graph *graph = g_steal_pointer(&draft->graph);
    struct matching_job job = {run, draft, graph};
    uint32_t rank_count = run->trace->rank_count;
    shuffle_finish(draft->unnumbered_parts);
    workers_run_ranks("Matching collectives", rank_count, number_collectives, &job);
    shuffle_finish(draft->sends);
    shuffle_finish(draft->receives);
    shuffle_finish(draft->numbered_parts);
    bool aligns = repairs_clocks && graph->clocks->count > 1;
    if (aligns)
        align_clocks(job);
    match_transfers(job);
    match_accesses(job);
    shuffle_finish(draft->gpu_items);
    if (run_has_gpus(run))
        workers_run_ranks("Matching launches", rank_count, match_gpus, &job);
    if (!aligns)
        graph->tallies[TALLY_VIOLATIONS] = graph->tallies[TALLY_VIOLATIONS_LEFT];
    graph_finish(graph);
    return graph;
}
