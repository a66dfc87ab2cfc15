#include "analyzer/fixes/choice.h"

#include "analyzer/fixes/gpus.h"

#include <math.h>

#include "analyzer/run/machine.h"

struct chooser {
    struct judge judge;
    struct choice *choice;
    fix_set chosen;
};

static const struct fix *fix_of(const struct chooser *chooser, unsigned index)
{
    return fix_at(chooser->judge.fixes, index);
}

static struct remedy *choose(struct chooser *chooser, fix_set set, double gain_seconds)
{
    GArray *remedies = chooser->choice->remedies;
    bool is_replayed = chooser->judge.trials && !fix_of(chooser, first_fix(set))->is_sampled;
    g_array_append_vals(remedies, &(struct remedy){set, gain_seconds, is_replayed}, 1);
    chooser->chosen |= set;
    return &g_array_index(remedies, struct remedy, remedies->len - 1);
}

static void choose_each(struct chooser *chooser, enum fix_kind kind, double least_share)
{
    FOR_EACH_FIX (index, judge_kind(&chooser->judge, kind)) {
        double gain = judge_gain(&chooser->judge, only_fix(index));
        if (matters(chooser->judge.analysis, gain, least_share))
            choose(chooser, only_fix(index), gain);
    }
}

static void choose_imbalances(struct chooser *chooser)
{
    const struct judge *judge = &chooser->judge;
    struct choice *choice = chooser->choice;
    const struct imbalances *sorted = &choice->imbalances;
    choice->imbalances = imbalances_sort(judge, chooser->chosen & judge_kind(judge, FIX_MACHINE));
    FOR_EACH_FIX (index, sorted->alone)
        choose(chooser, only_fix(index), judge_gain(judge, only_fix(index)));
    if (sorted->together) {
        struct remedy *remedy =
            choose(chooser, sorted->together, judge_gain(judge, sorted->together));
        double parts = 0;
        FOR_EACH_FIX (index, sorted->together)
            parts += MAX(judge_gain(judge, only_fix(index)), 0);
        remedy->needs_each_part = parts < 0.8 * remedy->gain_seconds;
    }
    choice->hidden_seconds =
        judge_added_gain(judge, sorted->hidden, sorted->hidden ? sorted->alone : 0);
    FOR_EACH_FIX (index, sorted->cancelling)
        choice->cancelling_seconds =
            MAX(choice->cancelling_seconds, -judge_gain(judge, only_fix(index)));
}

/* For those that a replay may miss. */
static void choose_by_sums(struct chooser *chooser, fix_set imbalances, double most_seconds)
{
    FOR_EACH_FIX (index, imbalances) {
        const struct fix *fix = fix_of(chooser, index);
        double steady = MIN(fix->total.time.max - fix->total.thread_mean, most_seconds);
        if (fix->unevenness == UNEVEN_FOR_GOOD &&
            matters(chooser->judge.analysis, steady, LEAST_IMBALANCE))
            choose(chooser, only_fix(index), steady)->is_replayed = false;
    }
}

/* A replay cannot give a rank a kernel that it never runs. These are the ones that are awaited. */
static fix_set lacking_kernels(const struct judge *judge)
{
    const struct analysis *analysis = judge->analysis;
    fix_set set = 0;
    FOR_EACH_FIX (index, analysis->gpus.ranks == analysis->run->rank_count
                             ? judge_kind(judge, FIX_BALANCE)
                             : 0) {
        const struct fix *fix = fix_at(judge->fixes, index);
        if (node_is_kernel(fix->node) && fix->least_seconds <= 0 &&
            fix->total.sums[METRIC_CRITICAL_PATH] > fix->total.time.max / 2)
            set |= only_fix(index);
    }
    return set;
}

/* A loop of polls that fills another function's gaps is the wait for it, and no counterweight. */
static void choose_polled_for(struct chooser *chooser)
{
    fix_set *cancelling = &chooser->choice->imbalances.cancelling;
    const struct node *poller = chooser->judge.analysis->poller.node;
    fix_set polling = 0;
    FOR_EACH_FIX (index, poller ? *cancelling : 0)
        polling |= fix_has_node(fix_of(chooser, index), poller) ? only_fix(index) : 0;
    if (!polling)
        return;
    choose_by_sums(chooser, *cancelling & ~polling, INFINITY);
    *cancelling = 0;
}

static bool has_site(const struct chooser *chooser, fix_set set, const struct fix *like,
                     bool of_its_type)
{
    FOR_EACH_FIX (index, set) {
        const struct fix *fix = fix_of(chooser, index);
        if (fix->program == like->program && fix->kind != FIX_WAIT &&
            (of_its_type ? fix->region->type == like->region->type
                         : fix->region == like->region && fix->origin == like->origin))
            return true;
    }
    return false;
}

/* Small accesses are to be made larger, not balanced, yet others wait for them all the same. */
static fix_set unbalanced_io(const struct chooser *chooser)
{
    fix_set balanced = judge_kind(&chooser->judge, FIX_BALANCE);
    fix_set set = 0;
    FOR_EACH_FIX (index, judge_kind(&chooser->judge, FIX_TRANSFER)) {
        const struct fix *fix = fix_of(chooser, index);
        if (fix->region->type == TYPE_IO && !has_site(chooser, balanced, fix, false))
            set |= only_fix(index);
    }
    return set;
}

/* The fixes whose causes may lie behind a wait, whether or not they are told. */
static fix_set causes(const struct chooser *chooser)
{
    const struct judge *judge = &chooser->judge;
    return judge_kind(judge, FIX_BALANCE) | judge_kind(judge, FIX_ASIDE) |
           judge_kind(judge, FIX_MACHINE) | judge_kind(judge, FIX_SPLIT) |
           judge_kind(judge, FIX_TURNS) | (judge->trials ? 0 : unbalanced_io(chooser));
}

static unsigned best_of(const struct judge *judge, fix_set set)
{
    unsigned best = first_fix(set);
    FOR_EACH_FIX (index, set)
        if (judge_gain(judge, only_fix(index)) > judge_gain(judge, only_fix(best)))
            best = index;
    return best;
}

/*
 * Each must gain alone, and also once `others` and the earlier ones of its kind are made. Without a
 * replay the second is all that is promised.
 */
static void choose_beyond(struct chooser *chooser, fix_set set, fix_set others, double least_share)
{
    const struct judge *judge = &chooser->judge;
    for (unsigned index; set; set &= ~only_fix(index)) {
        index = best_of(judge, set);
        double gain = judge_gain(judge, only_fix(index));
        double added = judge_added_gain(judge, only_fix(index), others);
        /* What a fix that is told leaves of its symptom is no finding of its own. */
        bool is_remnant = chooser->chosen & others &&
                          MIN(gain, added) < fix_of(chooser, index)->stake_seconds / 3;
        if (!is_remnant && matters(judge->analysis, gain, least_share) &&
            matters(judge->analysis, added, least_share)) {
            choose(chooser, only_fix(index), judge->trials ? gain : added);
            others |= only_fix(index);
        }
    }
}

/* A file has one finding. A trace tells a call's waits from its transfers, and a profile cannot. */
static void choose_transfers(struct chooser *chooser, enum fix_kind kind)
{
    const struct judge *judge = &chooser->judge;
    FOR_EACH_FIX (index, judge_kind(judge, kind)) {
        const struct fix *fix = fix_of(chooser, index);
        if (!has_site(chooser, chooser->chosen, fix, kind == FIX_ALL_TRANSFERS) &&
            !(chooser->choice->is_starved && fix->region->type == TYPE_MPI))
            choose_beyond(chooser, only_fix(index),
                          judge->trials ? 0 : causes(chooser) & ~only_fix(index), LEAST_TRANSFER);
    }
}

/* Whether the work can overlap, or be fused, is not known, so the gain is an upper bound. */
static void choose_for_gpus(struct chooser *chooser, fix_set set, double least_share)
{
    const struct judge *judge = &chooser->judge;
    FOR_EACH_FIX (index, set)
        if (has_site(chooser, chooser->chosen, fix_of(chooser, index), false))
            set &= ~only_fix(index);
    if (!set)
        return;
    enum fix_kind kind = fix_of(chooser, first_fix(set))->kind;
    double limit = gpu_fix_limit(judge->analysis, kind);
    double gain = kind == FIX_LAUNCHES ? limit : judge_gain(judge, set);
    if (matters(judge->analysis, gain, least_share) && matters(judge->analysis, limit, least_share))
        choose(chooser, set, MIN(gain, limit))->is_replayed = false;
}

static void choose_wasted_gpus(struct chooser *chooser)
{
    const struct judge *judge = &chooser->judge;
    FOR_EACH_FIX (index, judge_kind(judge, FIX_CROWDING))
        choose(chooser, only_fix(index), fix_of(chooser, index)->stake_seconds)->is_replayed =
            false;
    choose_for_gpus(chooser, judge_kind(judge, FIX_COPIES), LEAST_TRANSFER);
    choose_for_gpus(chooser, judge_kind(judge, FIX_LAUNCHES), LEAST_TRANSFER);
    FOR_EACH_FIX (index, judge_kind(judge, FIX_IDLE_GPU))
        choose_for_gpus(chooser, only_fix(index), LEAST_TRANSFER);
}

/* Their gains are asked for in any case, so that they need no sweep of their own. */
static void choose_hot_spots(struct chooser *chooser, bool are_wanted)
{
    const struct judge *judge = &chooser->judge;
    double gains[MOST_FIXES];
    double most = 0;
    fix_set all = judge_kind(judge, FIX_SPEED);
    bool has_faults = chooser->chosen & judge_kind(judge, FIX_MACHINE);
    FOR_EACH_FIX (index, all) {
        const struct fix *fix = fix_of(chooser, index);
        gains[index] = fix->is_sampled ? fix->stake_seconds : judge_gain(judge, only_fix(index));
        most = MAX(most, gains[index]);
    }
    fix_set told = chooser->choice->imbalances.cancelling |
                   (chooser->chosen & judge_kind(judge, FIX_IDLE_GPU));
    FOR_EACH_FIX (index, are_wanted ? all : 0)
        if (!has_site(chooser, told, fix_of(chooser, index), false) &&
            matters(judge->analysis, gains[index],
                    gains[index] < most || has_faults ? LEAST_UNSTEADY : LEAST_PART))
            choose(chooser, only_fix(index), gains[index]);
    /* The total of the likeliest few. */
    fix_set few = 0;
    FOR_EACH_FIX (index, all)
        judge_gain(judge, few |= fix_of(chooser, index)->is_sampled ? 0 : only_fix(index));
}

/* Without a trace, time in MPI may be mere waiting, so it comes after all else. */
static bool comes_last(const struct chooser *chooser, const struct remedy *remedy)
{
    return !run_has_waits(chooser->judge.analysis->run) &&
           fix_of(chooser, first_fix(remedy->fixes))->region->type == TYPE_MPI;
}

static int compare_remedies(const void *left, const void *right, void *chooser)
{
    const struct remedy *first = left;
    const struct remedy *second = right;
    int order = COMPARE(comes_last(chooser, first), comes_last(chooser, second));
    return order ? order : COMPARE(second->gain_seconds, first->gain_seconds);
}

static void rank_remedies(struct chooser *chooser)
{
    struct choice *choice = chooser->choice;
    g_array_sort_with_data(choice->remedies, compare_remedies, chooser);
    choice->left_out = MAX(choice->remedies->len, MOST_REMEDIES) - MOST_REMEDIES;
    g_array_set_size(choice->remedies, choice->remedies->len - choice->left_out);
    fix_set replayed = 0;
    FOR_EACH_IN (const struct remedy, remedy, choice->remedies)
        replayed |= remedy->is_replayed ? remedy->fixes : 0;
    choice->gain_seconds = judge_gain(&chooser->judge, replayed);
}

/* What the machine took from a lone rank, or a little from many, leaves the hot spots as they are.
 * So does a GPU that idles.
 */
static bool has_only_mild_faults(const struct chooser *chooser)
{
    const struct judge *judge = &chooser->judge;
    fix_set chosen = chooser->chosen & ~judge_kind(judge, FIX_IDLE_GPU);
    return !(chosen & ~judge_kind(judge, FIX_MACHINE)) &&
           (judge->analysis->run->rank_count == 1 ||
            !matters(judge->analysis, judge_gain(judge, chosen), LEAST_SCATTERED));
}

static void choose_all(struct chooser *chooser)
{
    const struct judge *judge = &chooser->judge;
    struct choice *choice = chooser->choice;
    choose_each(chooser, FIX_MACHINE, LEAST_UNSTEADY);
    FOR_EACH_FIX (index, chooser->chosen)
        choice->is_starved |= fix_of(chooser, index)->fault == FAULT_STARVED;
    choose_each(chooser, FIX_SPLIT, LEAST_IMBALANCE);
    choose_each(chooser, FIX_TURNS, LEAST_UNSTEADY);
    choose_imbalances(chooser);
    choose_polled_for(chooser);
    /* Starved ranks lose their time inside MPI, which a replay keeps. */
    fix_set told = chooser->chosen | choice->imbalances.hidden | choice->imbalances.cancelling;
    if (choice->is_starved)
        choose_by_sums(chooser, judge_kind(judge, FIX_BALANCE) & ~told, INFINITY);
    else
        choose_by_sums(chooser, lacking_kernels(judge) & ~told,
                       judge->analysis->breakdown.main.shares[SHARE_WAITING]);
    choose_each(chooser, FIX_THREADS, LEAST_UNSTEADY);
    if (!choice->is_starved)
        choose_beyond(chooser, judge_kind(judge, FIX_WAIT), causes(chooser), LEAST_UNSTEADY);
    choose_wasted_gpus(chooser);
    choose_transfers(chooser, FIX_TRANSFER);
    choose_transfers(chooser, FIX_ALL_TRANSFERS);
    if (!chooser->chosen)
        choose_beyond(chooser, judge_kind(judge, FIX_ALL_WAITS), judge_kind(judge, FIX_ASIDE),
                      LEAST_SCATTERED);
    choice->is_balanced = !chooser->chosen;
    if (choice->is_balanced && !choice->imbalances.cancelling)
        choice->noise_seconds = judge_gain(judge, judge_kind(judge, FIX_BALANCE));
    choose_hot_spots(chooser,
                     has_only_mild_faults(chooser) || run_lacks_ranks(judge->analysis->run));
    rank_remedies(chooser);
}

void choice_init(struct choice *choice, const struct judge *judge)
{
    GArray *remedies = LIST_OF(remedy);
    /* Each round chooses by the gains known so far, and asks for those that it lacks. */
    do {
        *choice = (struct choice){g_array_set_size(remedies, 0)};
        choose_all(&(struct chooser){*judge, choice});
    } while (judge->trials && trials_run(judge->trials));
}

void choice_deinit(struct choice *choice)
{
    g_array_unref(choice->remedies);
}
