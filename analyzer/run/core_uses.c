#include "analyzer/run/core_uses.h"

#include <math.h>

#include "analyzer/run/classify.h"

/* A thread's time between MPI_Init and MPI_Finalize. */
struct thread_times {
    bool is_in_team;
    double seen_waits; /* for other ranks */
    double mpi_waits;  /* these two: all that may have been waiting */
    double team_waits;
    double io;
    bool may_wait_unseen;
};

struct evidence {
    bool shows_waits;
    bool has_unrecorded_waits;
};

/* Whether some waits stand in the profile as their callers' own time. */
static bool has_unrecorded_waits(const struct run *run)
{
    enum { MAY_WAIT = TRAIT_COLLECTIVE | TRAIT_BLIND | TRAIT_POLL | TRAIT_SEND_WAITS };
    bool has = run->gaps.process_flags & PROCESS_MPI_BYPASSED;
    FOR_EACH (const char, name, run->gaps.excluded_calls)
        has |=
            classify_name(TYPE_MPI, name) & MAY_WAIT || strstr(name, "ecv") || strstr(name, "robe");
    return has;
}

/* Whether a call that waited is sure to have a wait among the values. */
static bool shows_waits(const struct run *run)
{
    bool shows =
        run->trace && run->is_complete && !run->is_trace_cut && !run->tallies[TALLY_FOREIGN];
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        shows &= rank->is_recorded && !rank->damage;
    return shows;
}

static void add_value(struct thread_times *times, const struct node *node,
                      const struct value *value, bool has_waits)
{
    const struct region *region = node->region;
    bool is_timed = value->metric == METRIC_TIME;
    bool is_wait = metric_is_wait(value->metric) || value->metric == METRIC_FLUSH_WAIT;
    bool hides_waits = !has_waits || region->traits & (TRAIT_BLIND | TRAIT_POLL) ||
                       region_may_wait_for_target(region) ||
                       (region->type == TYPE_OMP && !(region->traits & TRAIT_TEAM_BARRIER));
    double waits = (hides_waits ? is_timed : is_wait) ? value->amount : 0;
    times->is_in_team |= node_is_within(node, TRAIT_PARALLEL);
    if (node_is_within(node, TRAITS_STARTUP))
        return;
    if (value->metric == METRIC_OMP_IDLE) {
        times->team_waits += value->amount;
    } else if (region->type == TYPE_MPI) {
        times->mpi_waits += waits;
        times->seen_waits += is_wait ? value->amount : 0;
    } else if (region->type == TYPE_OMP && !(region->traits & TRAITS_TEAM_WORK)) {
        times->team_waits += waits;
    } else if (is_timed &&
               (region->type == TYPE_IO || region->type == TYPE_TOOL || region->type == TYPE_GPU)) {
        times->io += value->amount;
    }
}

/*
 * A thread that sleeps is not ready. OpenMP's threads either spin or sleep while they wait, and the
 * length of the sleep tells which: it is then that of the waits, and not that of the work.
 */
static double sleep_in_team_waits(double asleep, double waits, double working)
{
    return fabs(asleep - waits) < fabs(asleep - working) ? MIN(asleep, waits) : 0;
}

static void add_thread(struct core_use *use, const struct core_time *core_time,
                       const struct thread_times *times)
{
    double ready = core_time->ready_seconds;
    double asleep = MAX(core_time->seconds - core_time->cpu_seconds - ready - times->io, 0);
    double waits = times->mpi_waits + times->team_waits;
    double working = MAX(core_time->seconds - waits, 0);
    double asleep_waiting = sleep_in_team_waits(asleep, times->team_waits, working);
    double lost = times->may_wait_unseen ? 0 : CLAMP(ready - (waits - asleep_waiting), 0, working);
    lost = MAX(lost, core_time->working_ready_seconds - times->team_waits);
    if (core_time->thread == 0) {
        use->is_known = true;
        use->cores = core_time->cores;
        use->seconds = core_time->seconds;
        use->loop_seconds = core_time->loop_seconds;
        use->working_seconds = MAX(core_time->seconds - times->seen_waits, 0);
        use->asleep_seconds = asleep - asleep_waiting;
    }
    if (core_time->thread == 0 || lost > use->lost_seconds) {
        use->lost_seconds = lost;
        use->loser = *core_time;
    }
    use->most_loop_seconds = MAX(use->most_loop_seconds, core_time->loop_seconds);
    use->all_loop_seconds += core_time->loop_seconds;
    use->loop_count += core_time->loop_seconds > 0;
    use->counted_cpu_seconds += core_time->cpu_seconds;
    use->present_seconds += core_time->seconds - ready;
    use->off_core_seconds = MAX(use->off_core_seconds, ready + asleep - asleep_waiting);
}

static void add_rank(const struct run *run, uint32_t rank, const GArray *core_times,
                     const GArray *values, struct evidence evidence, struct core_uses *uses)
{
    bool has_waits = evidence.shows_waits;
    uint32_t count = g_array_index(core_times, struct core_time, core_times->len - 1).thread + 1;
    g_autofree struct thread_times *times = g_new0(struct thread_times, count);
    FOR_EACH_IN (const struct value, value, values)
        if (value->thread < count)
            add_value(&times[value->thread], calltree_node(&run->tree, value->node), value,
                      has_waits);
    times[0].mpi_waits += has_waits ? to_seconds(run_rank(run, rank)->blind_wait_ns) : 0;
    FOR_EACH_IN (const struct core_time, core_time, core_times) {
        if (core_time->thread > 0 && !times[core_time->thread].is_in_team)
            continue;
        times[core_time->thread].may_wait_unseen = evidence.has_unrecorded_waits;
        add_thread(&uses->ranks[rank], core_time, &times[core_time->thread]);
        g_array_append_vals(uses->workers,
                            &(struct worker){rank, core_time->node_cores, core_time->cores}, 1);
    }
}

struct core_uses core_uses_of(const struct run *run, const struct ledger *values)
{
    struct core_uses uses = {g_new0(struct core_use, run->rank_count), LIST_OF(worker)};
    struct evidence evidence = {shows_waits(run), has_unrecorded_waits(run)};
    g_auto(LedgerReader) reader = ledger_read(values);
    FOR_EACH_PAGE (page, run->core_times.threads)
        add_rank(run, page.key, page.rows, ledger_page(&reader, page.key), evidence, &uses);
    FOR_EACH_IN (const struct usage, usage, run->usage) {
        uses.ranks[usage->rank].host = usage->host;
        uses.ranks[usage->rank].busy_cores = usage->cpu_seconds / MAX(usage->seconds, 1e-9);
    }
    return uses;
}

void core_uses_deinit(struct core_uses *uses)
{
    g_free(uses->ranks);
    g_array_unref(uses->workers);
}
