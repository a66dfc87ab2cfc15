#include "analyzer/analysis/efficiency.h"

#include <math.h>

/* A thread between MPI_Init and MPI_Finalize. */
struct thread_times {
    double shares[SHARE_COUNT];
    double mpi_waiting;
    double team_waiting;
    double startup;
    double in_teams;
};

/* The sums over the ranks and their threads. */
struct tally_of_run {
    struct breakdown breakdown;
    uint64_t threads;
    double threads_useful;
    double ranks_useful;
    double most_useful;
    double ideal;
    double elapsed;
};

static void add_value(struct thread_times *times, const struct run *run, const struct value *value)
{
    const struct node *node = calltree_node(&run->tree, value->node);
    enum activity_share own = region_activity(node->region);
    bool is_time = value->metric == METRIC_TIME;
    /* A profile does not tell the waiting in a barrier from the little else that happens there. */
    bool is_wait = (metric_is_wait(value->metric) && value->metric != METRIC_WAIT_GPU) ||
                   (is_time && node->region->traits &
                                   (run_has_waits(run) ? TRAIT_TASK_WAIT : TRAITS_TEAM_WAIT));
    if (node_is_within(node, TRAITS_STARTUP)) {
        times->startup += is_time ? value->amount : 0;
        return;
    }
    times->shares[own] += is_time ? value->amount : 0;
    times->in_teams += is_time && node_is_within(node, TRAIT_PARALLEL) ? value->amount : 0;
    if (is_wait || value->metric == METRIC_FLUSH_WAIT) {
        times->shares[own] -= value->amount;
        times->shares[is_wait ? SHARE_WAITING : SHARE_TOOL] += value->amount;
    }
    if (is_wait)
        *(node->region->type == TYPE_OMP ? &times->team_waiting : &times->mpi_waiting) +=
            value->amount;
}

static void add_shares(struct thread_shares *sums, const struct thread_times *times,
                       bool lacks_ranks)
{
    double unseen = lacks_ranks ? times->mpi_waiting : 0;
    for (int share = 0; share < SHARE_COUNT; share++)
        sums->shares[share] += MAX(
            times->shares[share] + ((share == SHARE_MPI) - (share == SHARE_WAITING)) * unseen, 0);
    sums->partial_waiting_seconds += unseen;
    sums->team_waiting_seconds += times->team_waiting;
}

static void take_means(struct thread_shares *sums, double threads)
{
    for (int share = 0; share < SHARE_COUNT; share++)
        sums->shares[share] /= threads;
    sums->partial_waiting_seconds /= threads;
    sums->team_waiting_seconds /= threads;
}

/* `seconds` is its rank's time. */
static void add_thread(struct tally_of_run *tally, struct thread_times *times, double seconds,
                       bool lacks_ranks)
{
    double *shares = times->shares;
    shares[SHARE_COMPUTE] =
        seconds - shares[SHARE_TOOL] - shares[SHARE_MPI] - shares[SHARE_WAITING] - shares[SHARE_IO];
    tally->threads++;
    tally->threads_useful += MAX(shares[SHARE_COMPUTE] + shares[SHARE_IO], 0);
    add_shares(&tally->breakdown.all, times, lacks_ranks);
}

static void add_rank(struct tally_of_run *tally, const struct rank_facts *rank, GArray *threads,
                     bool lacks_ranks)
{
    struct thread_times *first = &g_array_index(threads, struct thread_times, 0);
    double tool_seconds = first->shares[SHARE_TOOL];
    double span = MAX(rank->parallel_seconds - tool_seconds, 0);
    double useful = MAX(span - first->shares[SHARE_MPI] - first->mpi_waiting, 0);
    tally->breakdown.useful_seconds[rank->rank] = useful;
    tally->breakdown.startup_seconds += first->startup;
    tally->ranks_useful += useful;
    tally->most_useful = MAX(tally->most_useful, useful);
    tally->ideal = MAX(tally->ideal, useful + first->mpi_waiting);
    tally->elapsed = MAX(tally->elapsed, span);
    add_thread(tally, first, span + tool_seconds, lacks_ranks);
    add_shares(&tally->breakdown.main, first, lacks_ranks);
    double others_mpi_seconds = 0;
    FOR_EACH_IN (struct thread_times, worker, threads) {
        if (worker != first && worker->in_teams <= 0)
            others_mpi_seconds += worker->shares[SHARE_MPI] + worker->mpi_waiting;
        if (worker == first || worker->in_teams <= 0)
            continue;
        /* It is not the program's fault that a worker idles while the main thread flushes. */
        double idle = MAX(span + worker->shares[SHARE_TOOL] - worker->in_teams, 0);
        worker->shares[SHARE_TOOL] = tool_seconds;
        worker->shares[SHARE_WAITING] += idle;
        worker->team_waiting += idle;
        tally->breakdown.has_teams = true;
        add_thread(tally, worker, span + tool_seconds, lacks_ranks);
    }
    tally->breakdown.others_mpi_seconds += others_mpi_seconds;
}

static struct efficiency efficiency_of(const struct run *run, const struct tally_of_run *tally,
                                       bool knows_all_waits)
{
    struct efficiency efficiency = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (tally->most_useful <= 0 || run->gaps.far_ranks->len || run_lacks_ranks(run))
        return efficiency;
    double mean_useful = tally->ranks_useful / run->rank_count;
    if (run->uses_mpi) {
        efficiency.parallel = efficiency.mpi = mean_useful / tally->elapsed;
        efficiency.load_balance = mean_useful / tally->most_useful;
        efficiency.communication = tally->most_useful / tally->elapsed;
    }
    if (run->uses_mpi && knows_all_waits) {
        efficiency.serialisation = tally->most_useful / tally->ideal;
        efficiency.transfer = MIN(tally->ideal / tally->elapsed, 1);
    }
    if (tally->breakdown.has_teams) {
        efficiency.parallel =
            MIN(tally->threads_useful / (double)tally->threads / tally->elapsed, 1);
        efficiency.openmp = efficiency.parallel * tally->elapsed / mean_useful;
    }
    return efficiency;
}

struct breakdown breakdown_of(const struct run *run, const struct ledger *values,
                              bool knows_all_waits)
{
    struct tally_of_run tally = {.breakdown.useful_seconds = g_new0(double, run->rank_count)};
    bool lacks_ranks = run_lacks_ranks(run);
    g_autoptr(GArray) threads = g_array_new(false, true, sizeof(struct thread_times));
    g_auto(LedgerReader) reader = ledger_read(values);
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        const GArray *own = ledger_page(&reader, rank->rank);
        g_array_set_size(g_array_set_size(threads, 0), 1);
        FOR_EACH_IN (const struct value, value, own) {
            if (value->thread >= threads->len)
                g_array_set_size(threads, value->thread + 1);
            add_value(&g_array_index(threads, struct thread_times, value->thread), run, value);
        }
        if (rank->is_recorded)
            add_rank(&tally, rank, threads, lacks_ranks);
    }
    struct breakdown *breakdown = &tally.breakdown;
    take_means(&breakdown->all, (double)tally.threads);
    take_means(&breakdown->main, run_recorded_ranks(run));
    breakdown->startup_seconds /= run_recorded_ranks(run);
    breakdown->others_mpi_seconds /= run_recorded_ranks(run);
    breakdown->efficiency = efficiency_of(run, &tally, knows_all_waits);
    return *breakdown;
}

void breakdown_deinit(struct breakdown *breakdown)
{
    g_free(breakdown->useful_seconds);
}
