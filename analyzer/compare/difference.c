#include "analyzer/compare/difference.h"

#include <math.h>

#include "analyzer/compare/statistics.h"

/* Of a false verdict: by the whole's change, and by any function's. */
static const double WHOLE_CHANCE = 0.02;
static const double FUNCTIONS_CHANCE = 0.02;

/* As fractions of a run. */
static const double LEAST_CHANGE = 0.01;
static const double LEAST_SURE_SUM = 0.02;
static const double ASSUMED_CHANGE = 0.05;

/* Of the whole's change, for a function to be named as its cause. */
static const double LEAST_PART = 0.1;

/* The steps' noise counts as so many degrees of freedom: beside repeated runs, and alone. */
enum { STEP_FREEDOM = 2, LONE_STEP_FREEDOM = DIGEST_SEGMENTS - 1 };

struct judge {
    struct difference *difference;
    unsigned counts[2]; /* of each side's runs */
    double step_noise;  /* NAN if no run has steps */
    double drift;       /* by which the cores' speed may part the two sides, as a fraction */
    double **costs;     /* by run and member */
};

/* The least change of a quantity that this chance does not make. */
static double least_sure(const struct judge *judge, const double *values, double noise_factor,
                         double chance)
{
    const unsigned *counts = judge->counts;
    double level = fmin(average_of(values, counts[0]), average_of(values + counts[0], counts[1]));
    unsigned freedom = counts[0] + counts[1] - 2;
    double squares = squares_of(values, counts[0]) + squares_of(values + counts[0], counts[1]);
    /* A machine's speed drifts, so a whole run is taken to be as noisy as its tenths. */
    if (!isnan(judge->step_noise)) {
        unsigned added = freedom ? STEP_FREEDOM : LONE_STEP_FREEDOM;
        squares += added * pow(noise_factor * judge->step_noise * level, 2);
        freedom += added;
    }
    double noise = freedom ? student_bound(chance, freedom) *
                                 sqrt(squares / freedom * (1.0 / counts[0] + 1.0 / counts[1]))
                           : noise_factor * ASSUMED_CHANGE * level;
    return noise + noise_factor * judge->drift * level;
}

static double *list_values(const struct judge *judge, unsigned index, enum measure measure)
{
    const struct roster *roster = judge->difference->roster;
    const struct member *member = roster->members->pdata[index];
    double *values = g_new(double, roster->digests->len);
    for (unsigned run = 0; run < roster->digests->len; run++)
        values[run] = measure == BY_COST           ? judge->costs[run][index]
                      : measure == BY_SLOWEST_RANK ? member->figures[run].busy_most
                                                   : member->figures[run].busy_mean;
    return values;
}

static struct function_change change_by(const struct judge *judge, unsigned index,
                                        enum measure measure)
{
    g_autofree double *values = list_values(judge, index, measure);
    const struct roster *roster = judge->difference->roster;
    const struct member *member = roster->members->pdata[index];
    unsigned split = judge->counts[0];
    bool is_whole = true;
    FOR_EACH (const struct digest, digest, roster->digests)
        is_whole &= !digest->is_pruned;
    return (struct function_change){
        member,
        measure,
        average_of(values, split),
        average_of(values + split, judge->counts[1]),
        .is_added = is_whole && !member_is_in(member, 0, split),
        .is_removed = is_whole && !member_is_in(member, split, roster->digests->len),
        .rank = NO_ID};
}

/* A rank holds the others up, so the slowest counts, unless the change is elsewhere. */
static struct function_change own_change(const struct judge *judge, unsigned index)
{
    static const double UNEVEN = 1.4;
    struct function_change slowest = change_by(judge, index, BY_SLOWEST_RANK);
    struct function_change mean = change_by(judge, index, BY_MEAN_RANK);
    if (fabs(change_seconds(&mean)) > UNEVEN * fabs(change_seconds(&slowest)))
        return mean;
    bool is_slower = change_seconds(&slowest) > 0;
    const struct figures *side = slowest.member->figures + (is_slower ? judge->counts[0] : 0);
    bool is_on_one = fabs(change_seconds(&slowest)) > UNEVEN * fabs(change_seconds(&mean));
    for (unsigned run = 0; run < judge->counts[is_slower]; run++)
        is_on_one &= side[run].busiest_rank == side->busiest_rank;
    slowest.rank = is_on_one ? side->busiest_rank : NO_ID;
    return slowest;
}

static bool can_matter(const struct difference *difference, const struct function_change *change)
{
    return fmax(change->base_seconds, change->new_seconds) >=
           LEAST_CHANGE * difference->base_seconds;
}

/*
 * Only the functions that are large enough to matter are tested, and they share the chance of a
 * false alarm. Returns the sum of the changes that are sure.
 */
static double judge_changes(const struct judge *judge)
{
    static const double NOISIER = 2; /* a function, than the whole */
    const struct difference *difference = judge->difference;
    unsigned tested = 0;
    FOR_EACH_IN (const struct function_change, change, difference->changes)
        tested += can_matter(difference, change);
    /* In a single run, one stall of the machine may fall into any function. */
    double stall = judge->counts[0] > 1 && judge->counts[1] > 1 ? 0 : judge->step_noise;
    double least = fmax(LEAST_CHANGE, stall) * difference->base_seconds;
    double sum = 0;
    for (unsigned index = 0; index < difference->changes->len; index++) {
        struct function_change *change =
            &g_array_index(difference->changes, struct function_change, index);
        double size = fabs(change_seconds(change));
        g_autofree double *values = list_values(judge, index, change->measure);
        change->is_sure =
            size >= least && size >= least_sure(judge, values, NOISIER, FUNCTIONS_CHANCE / tested);
        sum += change->is_sure ? change_seconds(change) : 0;
    }
    return sum;
}

static double sum_changes(const struct difference *difference)
{
    double sum = 0;
    FOR_EACH_IN (const struct function_change, change, difference->changes)
        sum += change_seconds(change);
    return sum;
}

/* Where work was only moved in time, no function's sums change, but the critical path does. */
static void explain_by_costs(const struct judge *judge)
{
    const struct difference *difference = judge->difference;
    double whole = difference->new_seconds - difference->base_seconds;
    double explained = sum_changes(difference);
    for (unsigned index = 0; explained / whole < 0.5 && index < difference->changes->len; index++) {
        struct function_change *change =
            &g_array_index(difference->changes, struct function_change, index);
        struct function_change cost = change_by(judge, index, BY_COST);
        if ((change_seconds(&cost) - change_seconds(change)) / whole > LEAST_PART)
            *change = cost;
    }
}

/* Where the functions changed by much more than the whole, some of them only filled a wait. */
static void mark_hidden(const struct judge *judge)
{
    static const double TOO_MUCH = 1.5;
    static const double LEAST_FELT = 0.25;
    const struct difference *difference = judge->difference;
    double whole = difference->new_seconds - difference->base_seconds;
    double explained = sum_changes(difference);
    for (unsigned index = 0; explained / whole > TOO_MUCH && index < difference->changes->len;
         index++) {
        struct function_change *change =
            &g_array_index(difference->changes, struct function_change, index);
        struct function_change cost = change_by(judge, index, BY_COST);
        change->is_hidden = change_seconds(change) / whole > LEAST_PART &&
                            change_seconds(&cost) / change_seconds(change) < LEAST_FELT;
    }
}

static int compare_changes(const void *left, const void *right)
{
    const struct function_change *first = left;
    const struct function_change *second = right;
    double sizes[] = {fabs(change_seconds(first)), fabs(change_seconds(second))};
    if (first->tells != second->tells)
        return COMPARE(second->tells, first->tells);
    return sizes[0] != sizes[1] ? COMPARE(sizes[1], sizes[0])
                                : strcmp(first->member->model->name, second->member->model->name);
}

static void put_in_order(const struct difference *difference)
{
    static const double ENOUGH = 0.6;
    GArray *changes = difference->changes;
    for (unsigned index = changes->len; index-- > 0;) {
        const struct function_change *change =
            &g_array_index(changes, struct function_change, index);
        if (change->member->is_gone || fabs(change_seconds(change)) < 1e-9)
            g_array_remove_index_fast(changes, index);
    }
    g_array_sort(changes, compare_changes);
    double whole = difference->share * difference->base_seconds;
    double explained = 0;
    FOR_EACH_IN (struct function_change, change, changes) {
        change->tells = change->is_sure && !change->is_hidden;
        explained += change->tells ? change_seconds(change) / whole : 0;
    }
    FOR_EACH_IN (struct function_change, change, changes)
        if (difference->verdict != VERDICT_SAME && !change->tells && !change->is_hidden &&
            explained < ENOUGH && change_seconds(change) / whole > LEAST_PART) {
            change->tells = true;
            explained += change_seconds(change) / whole;
        }
    g_array_sort(changes, compare_changes);
}

/*
 * The functions' changes may be plain where the noise of the others hides the whole's. But their
 * work may only have moved, so the whole must follow them in part, unless the machine's speed
 * changed.
 */
static bool outweighs_noise(const struct judge *judge, double sure_share, double share)
{
    static const double LEAST_FOLLOWED = 0.25;
    static const double DRIFTS = 4;
    double lag = (LEAST_FOLLOWED - share / sure_share) * fabs(sure_share);
    return fabs(sure_share) >= LEAST_SURE_SUM && lag <= DRIFTS * judge->drift;
}

static void give_verdict(struct judge *judge)
{
    struct difference *difference = judge->difference;
    const GPtrArray *digests = difference->roster->digests;
    g_autofree double *seconds = g_new(double, digests->len);
    for (unsigned run = 0; run < digests->len; run++)
        seconds[run] = roster_digest(difference->roster, run)->seconds;
    difference->base_seconds = average_of(seconds, judge->counts[0]);
    difference->new_seconds = average_of(seconds + judge->counts[0], judge->counts[1]);
    difference->detectable =
        fmax(least_sure(judge, seconds, 1, WHOLE_CHANCE) / difference->base_seconds, LEAST_CHANGE);
    for (unsigned index = 0; index < difference->roster->members->len; index++) {
        struct function_change change = own_change(judge, index);
        if (change.member->is_gone)
            change.base_seconds = change.new_seconds = 0;
        g_array_append_val(difference->changes, change);
    }
    double share = difference->new_seconds / difference->base_seconds - 1;
    bool is_sure = fabs(share) >= difference->detectable;
    if (is_sure) {
        explain_by_costs(judge);
        mark_hidden(judge);
    }
    double sure_share = judge_changes(judge) / difference->base_seconds;
    difference->rests_on_functions = !is_sure && outweighs_noise(judge, sure_share, share);
    difference->share = difference->rests_on_functions ? sure_share : share;
    if (is_sure || difference->rests_on_functions)
        difference->verdict = difference->share > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

/*
 * By which a run's segments differ from their neighbours, as a fraction; so a trend is no noise.
 * What `other` has alike, times the weight, is none either.
 */
static double noise_of(const struct digest *digest, const struct digest *other, double weight)
{
    const double *own = digest->segments;
    unsigned count = digest->segment_count;
    double squares = 0;
    for (unsigned index = 1; index < count; index++)
        squares += pow(own[index] - own[index - 1] -
                           weight * (other->segments[index] - other->segments[index - 1]),
                       2);
    return count > 1 ? sqrt(squares / (weight > 0 ? 4 : 2) / (count - 1)) / average_of(own, count)
                     : NAN;
}

/* Repeats are paired with each other where there are any, or the change would count as noise. */
static double pool_step_noise(const GPtrArray *digests, unsigned split)
{
    double squares = 0;
    double count = 0;
    for (unsigned run = 0; run < digests->len; run++) {
        bool is_base = run < split || digests->len == 2;
        unsigned first = is_base ? 0 : split;
        unsigned end = is_base && digests->len > 2 ? split : digests->len;
        if (end - first < 2)
            continue;
        const struct digest *digest = digests->pdata[run];
        const struct digest *other = digests->pdata[run + 1 < end ? run + 1 : first];
        bool are_paired =
            other->steps == digest->steps && other->segment_count == digest->segment_count;
        double noise = noise_of(digest, other, 0);
        /* A change may add to each step, or stretch it. And two estimates differ by chance too. */
        double paired = fmin(noise_of(digest, other, 1),
                             noise_of(digest, other, digest->seconds / other->seconds));
        noise = are_paired && paired < noise / 2 ? paired : noise;
        squares += isfinite(noise) ? noise * noise : 0;
        count += isfinite(noise);
    }
    return count ? sqrt(squares / count) : NAN;
}

/*
 * Runs that follow each other meet the same neighbours on their cores, so their spread is too low.
 * The fixed loop shows how the speed differed between the sides, and among the runs. A sleep has no
 * part in that.
 */
static double drift_of(const GPtrArray *digests, unsigned split)
{
    g_autofree double *logs = g_new(double, digests->len);
    double awake_share = 0;
    for (unsigned run = 0; run < digests->len; run++) {
        const struct digest *digest = digests->pdata[run];
        logs[run] = log(digest->loop_seconds);
        awake_share += digest->awake_share / digests->len;
    }
    double apart = fabs(average_of(logs, split) - average_of(logs + split, digests->len - split));
    double spread = sqrt(squares_of(logs, digests->len) / (digests->len - 1));
    double drift = awake_share * expm1(apart + spread / 2);
    return isfinite(drift) ? drift : 0;
}

struct difference *difference_create(const GPtrArray *digests, unsigned split)
{
    struct difference *difference = g_new(struct difference, 1);
    *difference =
        (struct difference){roster_create(digests), split, .changes = LIST_OF(function_change)};
    roster_reconcile(difference->roster, split);
    g_autoptr(GPtrArray) costs = g_ptr_array_new_with_free_func(g_free);
    for (unsigned run = 0; run < digests->len; run++)
        g_ptr_array_add(costs, roster_list_costs(difference->roster, run));
    struct judge judge = {difference,
                          {split, digests->len - split},
                          pool_step_noise(digests, split),
                          drift_of(digests, split),
                          (double **)costs->pdata};
    difference->noise_source = digests->len > 2          ? NOISE_FROM_RUNS
                               : isnan(judge.step_noise) ? NOISE_ASSUMED
                                                         : NOISE_FROM_STEPS;
    difference->drift = judge.drift;
    give_verdict(&judge);
    put_in_order(difference);
    difference->fates = fates_list(difference->roster, split, &difference->promised_seconds);
    return difference;
}

void difference_destroy(struct difference *difference)
{
    roster_destroy(difference->roster);
    g_array_unref(difference->changes);
    g_array_unref(difference->fates);
    g_free(difference);
}
