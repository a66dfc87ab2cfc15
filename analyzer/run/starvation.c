#include "analyzer/run/starvation.h"

#include <math.h>

static const double LEAST_SECONDS = 0.05; /* a few turns of the scheduler prove nothing */
static const double LEAST_SHARE = 0.05;   /* of a rank's time */
static const double LEAST_OF_SLEEP = 0.5; /* any thread is ready for a moment when it wakes */
static const double FULL_SHARE = 0.8;     /* of cores that are kept busy */

static bool is_notable(const struct core_use *use, double lost)
{
    return use->is_known && lost >= MAX(LEAST_SECONDS, LEAST_SHARE * use->seconds) &&
           lost >= LEAST_OF_SLEEP * use->asleep_seconds;
}

/*
 * The time for which all ranks at once were ready and had no core. They cannot all have been
 * waiting for each other, if the job came to its end. So this is lost even where no waits are seen.
 */
static double standstill_seconds(const struct run *run, const struct core_uses *uses)
{
    if (!run->is_complete || run->is_windowed || run->tallies[TALLY_FOREIGN] || !run->uses_mpi)
        return 0;
    double shortest = INFINITY;
    double present = 0;
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        if (!uses->ranks[rank].is_known)
            return 0;
        shortest = MIN(shortest, uses->ranks[rank].seconds);
        present += uses->ranks[rank].present_seconds;
    }
    return MAX(shortest - present, 0);
}

static void count_threads(const struct core_uses *uses, struct machine_fault *fault)
{
    struct core_shortage *shortage = &fault->shortage;
    struct core_set allowed = {0};
    uint32_t last_rank = NO_ID;
    uint32_t last_sharer = NO_ID;
    FOR_EACH_IN (const struct worker, worker, uses->workers) {
        if (uses->ranks[worker->rank].host != uses->ranks[fault->rank].host)
            continue;
        shortage->node_threads++;
        shortage->node_cores = MAX(shortage->node_cores, worker->node_cores);
        shortage->has_teams |= worker->rank == last_rank;
        last_rank = worker->rank;
        core_set_add(&allowed, worker->cores);
        if (!core_set_is_within(worker->cores, fault->cores))
            continue;
        shortage->sharing_threads++;
        if (worker->rank != last_sharer) {
            g_array_append_val(shortage->sharing_ranks, worker->rank);
            const struct core_use *use = &uses->ranks[worker->rank];
            shortage->busy_cores += use->busy_cores;
            shortage->helpers_cores +=
                use->busy_cores - use->counted_cpu_seconds / MAX(use->seconds, 1e-9);
        }
        last_sharer = worker->rank;
    }
    shortage->node_cores = MAX(shortage->node_cores, core_set_count(&allowed));
}

static enum shortage_reason reason_of(const struct machine_fault *fault)
{
    const struct core_shortage *shortage = &fault->shortage;
    uint32_t cores = core_set_count(fault->cores);
    if (!cores)
        return SHORTAGE_OTHER_PROGRAMS;
    if (shortage->node_threads > shortage->node_cores)
        return SHORTAGE_TOO_MANY_THREADS;
    if (shortage->sharing_threads > cores)
        return SHORTAGE_PINNING;
    double lacking_cores = shortage->ready_seconds / MAX(shortage->span_seconds, 1e-9);
    return shortage->busy_cores >= FULL_SHARE * cores &&
                   shortage->helpers_cores >= lacking_cores / 2
               ? SHORTAGE_OWN_THREADS
               : SHORTAGE_OTHER_PROGRAMS;
}

void starvation_find(const struct run *run, const struct core_uses *uses,
                     struct machine_fault *fault)
{
    double standstill = standstill_seconds(run, uses);
    double most_own = 0;
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        most_own = MAX(most_own, uses->ranks[rank].lost_seconds);
    bool is_standstill = standstill > most_own;
    g_autofree double *shares = g_new0(double, run->rank_count);
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        const struct core_use *use = &uses->ranks[rank];
        double lost = MIN(use->lost_seconds, use->working_seconds);
        shares[rank] = lost > 0 ? lost / use->working_seconds : 0;
        if (is_standstill) {
            lost = standstill;
            shares[rank] = MAX(shares[rank], standstill / use->seconds);
        }
        if (!is_notable(use, lost))
            continue;
        g_array_append_val(ranks, rank);
        if (lost > fault->lost_seconds) {
            fault->lost_seconds = lost;
            fault->rank = rank;
        }
    }
    if (!ranks->len)
        return;
    const struct core_time *loser = &uses->ranks[fault->rank].loser;
    fault->lost_shares = g_steal_pointer(&shares);
    fault->ranks = g_steal_pointer(&ranks);
    fault->thread = loser->thread;
    fault->cores = loser->cores;
    fault->shortage = (struct core_shortage){
        .ready_seconds = loser->ready_seconds,
        .span_seconds = loser->seconds,
        .is_standstill = is_standstill,
        .sharing_ranks = g_array_new(false, false, sizeof(uint32_t)),
    };
    count_threads(uses, fault);
    fault->shortage.reason = reason_of(fault);
}
