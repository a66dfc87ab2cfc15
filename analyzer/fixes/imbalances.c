#include "analyzer/fixes/imbalances.h"

#include <math.h>

/* The most against the mean. Cores that do the same work differ by less, and from run to run. */
static const double LEAST_RATIO = 1.1;

/* A few lost turns on a core make a short function uneven. The share is of the run with cores. */
static const double LEAST_STARVED_RATIO = 1.4;
static const double LEAST_STARVED = 0.1;

/* Of the function's mean time: what the slowest of each step adds. Busy cores make less. */
static const double LEAST_MOVING = 0.3;

/* So many standard errors of an estimate from samples are taken off it. */
static const double DOUBTED_ERRORS = 2;

/* With so few, each set that lacks one is tried in the first sweep. */
enum { FEW_IMBALANCES = 4 };

/* What balancing one function does alone, and with all the others balanced. */
struct effects {
    double alone;
    double last;
};

/* Of the slowest rank's time; NAN unless starvation is among the faults. */
static double unstarved_share(const struct judge *judge, const struct fix *fix, fix_set machine)
{
    FOR_EACH_FIX (index, machine)
        if (fix_at(judge->fixes, index)->fault == FAULT_STARVED)
            return 1 - fix_at(judge->fixes, index)->saved_shares[fix->total.time.max_rank];
    return NAN;
}

/* The slowest rank's time against the mean, once each rank has saved its share. */
static double ratio_without(const struct fix *fix, const double *saved_shares)
{
    const struct spread *time = &fix->total.time;
    const GArray *ranks = fix->program->ranks;
    if (!saved_shares || ranks->len < 2)
        return INFINITY;
    double others_saved = -saved_shares[time->max_rank];
    FOR_EACH_IN (const uint32_t, rank, ranks)
        others_saved += saved_shares[*rank];
    double slowest = time->max * (1 - saved_shares[time->max_rank]);
    double others = (time->mean * ranks->len - time->max) * (1 - others_saved / (ranks->len - 1));
    return slowest * ranks->len / (slowest + others);
}

/* The slowest thread's time against the mean, but for what the machine and chance may account for.
 */
static double own_ratio(const struct judge *judge, const struct fix *fix, fix_set machine)
{
    const struct spread *time = &fix->total.time;
    double among_ranks =
        MIN(time->max / time->mean, ratio_without(fix, judge->slowness->core_shares));
    FOR_EACH_FIX (index, machine)
        among_ranks =
            MIN(among_ranks, ratio_without(fix, fix_at(judge->fixes, index)->saved_shares));
    double among_threads = time->mean / fix->total.thread_mean;
    const double *shares = judge->slowness->thread_shares;
    double error = run_estimate_error(judge->analysis->run, fix->region);
    return among_ranks * MAX(among_threads * (1 - (shares ? shares[time->max_rank] : 0)), 1) *
           (1 - DOUBTED_ERRORS * error / time->max);
}

/* Whether one rank with under half of its share makes the imbalance, and is no spared master. */
static bool is_lack(const struct fix *fix, double effect)
{
    const struct spread *time = &fix->total.time;
    uint32_t ranks = fix->program->ranks->len;
    double most_of_it = 0.75 * spread_imbalance(time);
    return ranks > 2 && !fix->is_in_team && fix->least_seconds < time->mean / 2 &&
           (time->mean - fix->least_seconds) / (ranks - 1) >= most_of_it && effect >= most_of_it;
}

static enum unevenness unevenness_of(const struct judge *judge, const struct fix *fix,
                                     double effect, fix_set machine)
{
    double unstarved = unstarved_share(judge, fix, machine);
    bool starves = !isnan(unstarved);
    double steady = fix->total.time.max - fix->total.thread_mean;
    if (starves && !matters(judge->analysis, steady / unstarved, LEAST_STARVED))
        return UNEVEN_BY_NOISE;
    if (fix->is_lack && !starves)
        return UNEVEN_FOR_GOOD;
    if (steady >= effect / 2)
        return own_ratio(judge, fix, machine) >= (starves ? LEAST_STARVED_RATIO : LEAST_RATIO)
                   ? UNEVEN_FOR_GOOD
                   : UNEVEN_BY_NOISE;
    return !starves && effect >= LEAST_MOVING * fix->total.thread_mean ? UNEVEN_IN_TURN
                                                                       : UNEVEN_BY_NOISE;
}

/* Where the gains simply add up, none hides another, and the further sets need no sweep. */
static void measure_effects(const struct judge *judge, fix_set all, struct effects *effects)
{
    double rest = judge_gain(judge, all);
    double worst = 0;
    FOR_EACH_FIX (index, all) {
        double gain = judge_gain(judge, only_fix(index));
        effects[index] = (struct effects){gain, gain};
        rest -= MAX(gain, 0);
        worst = MIN(worst, gain);
    }
    if (__builtin_popcountll(all) <= FEW_IMBALANCES ||
        matters(judge->analysis, MAX(fabs(rest), -worst), LEAST_IMBALANCE / 2))
        FOR_EACH_FIX (index, all)
            effects[index].last = judge_added_gain(judge, only_fix(index), all);
}

static double least_share(const struct judge *judge, fix_set set)
{
    FOR_EACH_FIX (index, set)
        if (fix_at(judge->fixes, index)->unevenness == UNEVEN_FOR_GOOD)
            return LEAST_IMBALANCE;
    return LEAST_UNSTEADY;
}

static fix_set cancelling_among(const struct judge *judge, fix_set set,
                                const struct effects *effects)
{
    fix_set costly = 0;
    double most = 0;
    FOR_EACH_FIX (index, set) {
        /* Without hooks or samples one loop has several names, by the calls that it follows. */
        if (fix_at(judge->fixes, index)->region->traits & TRAIT_UNNAMED)
            continue;
        costly |= matters(judge->analysis, -effects[index].alone, LEAST_PART) ? only_fix(index) : 0;
        most = MAX(most, -effects[index].alone);
    }
    return __builtin_popcountll(costly) > 1 && matters(judge->analysis, most, LEAST_IMBALANCE)
               ? costly
               : 0;
}

static double size_of(struct effects effects)
{
    return MAX(fabs(effects.alone), effects.last);
}

static fix_set without_crumbs(fix_set set, const struct effects *effects)
{
    double most = 0;
    FOR_EACH_FIX (index, set)
        most = MAX(most, size_of(effects[index]));
    fix_set crumbs = 0;
    double sum = 0;
    FOR_EACH_FIX (index, set)
        if (size_of(effects[index]) < most / 10) {
            crumbs |= only_fix(index);
            sum += size_of(effects[index]);
        }
    return sum < most / 10 ? set & ~crumbs : set;
}

static void sort_rest(const struct judge *judge, struct imbalances *sorted, fix_set rest,
                      const struct effects *effects)
{
    const struct analysis *analysis = judge->analysis;
    double share = least_share(judge, rest);
    double joint = judge_gain(judge, rest);
    double added = judge_added_gain(judge, rest, sorted->alone);
    if (isnan(joint) || isnan(added))
        return;
    if (matters(analysis, joint, share)) {
        sorted->together = rest;
    } else if (sorted->alone && matters(analysis, added, share)) {
        sorted->hidden = rest;
    } else {
        sorted->cancelling = cancelling_among(judge, rest, effects);
    }
}

struct imbalances imbalances_sort(const struct judge *judge, fix_set machine)
{
    const struct analysis *analysis = judge->analysis;
    fix_set all = judge_kind(judge, FIX_BALANCE);
    struct effects effects[MOST_FIXES];
    measure_effects(judge, all, effects);
    struct imbalances sorted = {0};
    fix_set rest = 0;
    FOR_EACH_FIX (index, all) {
        struct fix *fix = fix_at(judge->fixes, index);
        struct effects own = effects[index];
        if (isnan(own.alone) || isnan(own.last))
            return (struct imbalances){0};
        double effect = size_of(own);
        fix->is_lack = is_lack(fix, effect);
        fix->unevenness = unevenness_of(judge, fix, effect, machine);
        if (fix->unevenness == UNEVEN_BY_NOISE)
            sorted.noise |= only_fix(index);
        else if (matters(analysis, own.alone, least_share(judge, only_fix(index))) &&
                 own.alone >= own.last / 2)
            sorted.alone |= only_fix(index);
        else if (matters(analysis, effect, LEAST_PART))
            rest |= only_fix(index);
    }
    /* A sum of upper bounds would make much of noise. */
    if (rest && judge->trials)
        sort_rest(judge, &sorted, without_crumbs(rest, effects), effects);
    return sorted;
}
