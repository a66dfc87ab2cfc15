#include "analyzer/fixes/judge.h"

#include <math.h>

/* Whether the fix's stake may be only the symptom of an imbalance. */
static bool may_be_waiting(const struct run *run, const struct fix *fix)
{
    bool is_transfer = fix->kind == FIX_TRANSFER || fix->kind == FIX_ALL_TRANSFERS;
    return fix->kind == FIX_WAIT || fix->kind == FIX_ALL_WAITS ||
           (is_transfer && !run_has_waits(run) && fix->region->type == TYPE_MPI);
}

/* On the mean rank. Without a trace, the waiting is not told from the other time in MPI. */
static double waiting_seconds(const struct judge *judge, const struct program *program)
{
    const struct run *run = judge->analysis->run;
    const struct breakdown *breakdown = &judge->analysis->breakdown;
    double seconds = 0;
    if (run_has_waits(run) && !run_is_coupled(run))
        return breakdown->main.shares[SHARE_WAITING] - breakdown->main.team_waiting_seconds +
               breakdown->main.partial_waiting_seconds;
    FOR_EACH_IN (const uint32_t, rank, program->ranks)
        seconds += run_rank(run, *rank)->parallel_seconds - breakdown->useful_seconds[*rank];
    return seconds / program->ranks->len;
}

/* The share of a program's waiting that is left, once these fixes have removed its causes. */
static double unexplained_share(const struct judge *judge, const struct program *program,
                                fix_set set)
{
    const GArray *loads = judge->coupling->loads;
    double explained =
        loads->len ? g_array_index(loads, struct program_load, program->id).lost_seconds : 0;
    FOR_EACH_FIX (index, set) {
        const struct fix *fix = fix_at(judge->fixes, index);
        bool is_io = fix->kind == FIX_TRANSFER && fix->region->type == TYPE_IO;
        if ((fix->kind == FIX_BALANCE || is_io) && fix->program == program)
            explained += spread_imbalance(&fix->total.time);
    }
    return MAX(1 - explained / MAX(waiting_seconds(judge, program), 1e-9), 0);
}

/* Balancing the ranks can save no more than they wait. */
static double bound_of(const struct judge *judge, const struct fix *fix, fix_set set)
{
    const struct run *run = judge->analysis->run;
    if (may_be_waiting(run, fix))
        return fix->stake_seconds * unexplained_share(judge, fix->program, set);
    bool shows_waiting = run->is_complete && !run_lacks_ranks(run) && !fix->is_in_team &&
                         !run_is_coupled(run) && !judge->analysis->poller.node;
    const struct efficiency *efficiency = &judge->analysis->breakdown.efficiency;
    return fix->kind == FIX_BALANCE && shows_waiting && !isnan(efficiency->mpi)
               ? MIN(fix->stake_seconds, (1 - efficiency->mpi) * working_seconds(judge->analysis))
               : fix->stake_seconds;
}

double judge_gain(const struct judge *judge, fix_set set)
{
    if (judge->trials)
        return trials_gain(judge->trials, set);
    double seconds = 0;
    FOR_EACH_FIX (index, set)
        seconds += bound_of(judge, fix_at(judge->fixes, index), set);
    return seconds;
}

fix_set judge_kind(const struct judge *judge, enum fix_kind kind)
{
    fix_set set = 0;
    for (unsigned index = 0; index < judge->fixes->len; index++)
        set |= fix_at(judge->fixes, index)->kind == kind ? only_fix(index) : 0;
    return set;
}
