#include "analyzer/fixes/trials.h"

#include <math.h>

#include "analyzer/graph/links.h"
#include "analyzer/shuffle/cluster.h"

struct trial {
    fix_set set;
    double gain_seconds;
};

static bool changes_type(const struct fix *fix)
{
    return fix->kind == FIX_ALL_TRANSFERS || fix->kind == FIX_ALL_WAITS || fix->kind == FIX_ASIDE;
}

static struct subject subject_of(const struct fix *fix)
{
    bool is_site = !changes_type(fix);
    return (struct subject){fix->program->id, is_site ? fix->region->id : NO_ID,
                            is_site ? fix->origin : NO_ID, fix->region->type,
                            .keeps_its_time = true};
}

static bool changes_subject(const struct fix *fix, const struct subject *subject)
{
    if (!fix->program || fix->is_sampled)
        return false;
    struct subject own = subject_of(fix);
    return own.program == subject->program && own.type == subject->type &&
           (changes_type(fix) || (own.region == subject->region && own.origin == subject->origin));
}

static void plan_fixes(struct plan *plan, const GArray *fixes)
{
    FOR_EACH_IN (const struct fix, fix, fixes) {
        bool is_new = fix->program && !fix->is_sampled;
        FOR_EACH_IN (const struct subject, subject, plan->subjects)
            is_new &=
                !changes_subject(fix, subject) || (changes_type(fix) && subject->region != NO_ID);
        if (is_new)
            plan_add_subject(plan, subject_of(fix));
    }
    FOR_EACH_IN (struct subject, subject, plan->subjects)
        FOR_EACH_IN (const struct fix, fix, fixes)
            if (changes_subject(fix, subject)) {
                subject->may_be_balanced |= fix->kind == FIX_BALANCE;
                subject->keeps_its_time &= fix->kind == FIX_WAIT || fix->kind == FIX_ALL_WAITS;
            }
}

struct trials *trials_create(const struct pass_input *input, const GArray *fixes)
{
    struct trials *trials = g_new(struct trials, 1);
    *trials = (struct trials){fixes, .tried = LIST_OF(trial),
                              .wanted = g_array_new(false, false, sizeof(fix_set))};
    plan_init(&trials->plan);
    plan_fixes(&trials->plan, fixes);
    cluster_broadcast(trials->plan.subjects);
    trials->replay = replay_create(input, &trials->plan);
    return trials;
}

void trials_destroy(struct trials *trials)
{
    replay_destroy(trials->replay);
    plan_deinit(&trials->plan);
    g_array_unref(trials->tried);
    g_array_unref(trials->wanted);
    g_free(trials);
}

double trials_gain(struct trials *trials, fix_set set)
{
    if (!set)
        return 0;
    FOR_EACH_IN (const struct trial, trial, trials->tried)
        if (trial->set == set)
            return trial->gain_seconds;
    FOR_EACH_IN (const fix_set, wanted, trials->wanted)
        if (*wanted == set)
            return NAN;
    g_array_append_val(trials->wanted, set);
    return NAN;
}

/* Where the wait has a remedy of its own, only the links that this does away with. */
static unsigned links_of_wait(enum metric metric)
{
    switch (metric) {
    case METRIC_LATE_RECEIVER:
        return 1 << LINK_POSTING;
    case METRIC_WAIT_PROGRESS:
        return 1 << LINK_PROGRESS;
    case METRIC_WAIT_LOCK:
        return 1 << LINK_LOCK;
    default:
        return ~(1u << LINK_TEAM | 1u << LINK_FORK);
    }
}

static void add_effect(struct effect *effect, const struct fix *fix)
{
    const double *sums = fix->total.sums;
    effect->is_balanced |= fix->kind == FIX_BALANCE;
    if (fix->kind == FIX_WAIT || fix->kind == FIX_ALL_WAITS)
        effect->dropped_links |= links_of_wait(fix->metric);
    if (fix->kind == FIX_THREADS)
        effect->kept_share *= sums[METRIC_TIME] / (sums[METRIC_TIME] + sums[METRIC_OMP_IDLE]);
    if (fix->kind == FIX_IDLE_GPU || fix->kind == FIX_COPIES) {
        double busy_seconds =
            (sums[METRIC_TIME] - total_waiting(&fix->total)) / fix->program->ranks->len;
        effect->kept_share *= MAX(1 - fix->stake_seconds / MAX(busy_seconds, 1e-9), 0);
    }
    if (fix->kind == FIX_SPEED)
        effect->kept_share /= 2;
    if (fix->kind == FIX_TRANSFER || fix->kind == FIX_ALL_TRANSFERS || fix->kind == FIX_ASIDE)
        effect->kept_share = 0;
}

/* Nothing is known of what ran in a pause, so it keeps its time. */
static double recorded_share(const struct run *run, uint32_t rank)
{
    const struct rank_facts *facts = run_rank(run, rank);
    double span = run->is_windowed ? to_seconds(replayed_until(facts) - replayed_from(facts)) : 0;
    return span > facts->parallel_seconds ? facts->parallel_seconds / span : 1;
}

static void add_fix(const struct trials *trials, struct scenario *scenario, const struct fix *fix)
{
    for (size_t load = 0; load < plan_load_count(&trials->plan); load++)
        if (changes_subject(fix, &g_array_index(trials->plan.subjects, struct subject, load / 2)) &&
            (changes_type(fix) || load_is_in_team(load) == fix->is_in_team))
            add_effect(&scenario->effects[load], fix);
    scenario->parts_programs |= fix->kind == FIX_TURNS;
    uint32_t rank_count = trials->replay->stage.run->rank_count;
    if (fix->saved_shares && !scenario->saved_shares)
        scenario->saved_shares = g_new0(double, rank_count);
    for (uint32_t rank = 0; fix->saved_shares && rank < rank_count; rank++)
        scenario->saved_shares[rank] += (1 - scenario->saved_shares[rank]) *
                                        fix->saved_shares[rank] *
                                        recorded_share(trials->replay->stage.run, rank);
}

bool trials_run(struct trials *trials)
{
    const fix_set *sets = (const fix_set *)trials->wanted->data;
    unsigned count = trials->wanted->len;
    g_autofree struct scenario *scenarios = g_new(struct scenario, count);
    for (unsigned number = 0; number < count; number++) {
        scenario_init(&scenarios[number], &trials->plan);
        FOR_EACH_FIX (index, sets[number])
            add_fix(trials, &scenarios[number], fix_at(trials->fixes, index));
    }
    replay_run(trials->replay, scenarios, count);
    for (unsigned number = 0; number < count; number++) {
        struct trial trial = {sets[number],
                              trials->replay->measured_seconds - scenarios[number].seconds};
        g_array_append_val(trials->tried, trial);
        scenario_deinit(&scenarios[number]);
    }
    g_array_set_size(trials->wanted, 0);
    return count > 0;
}
