#include "analyzer/explain/imbalance.h"

#include "analyzer/explain/gpu_findings.h"
#include "analyzer/explain/paths.h"
#include "analyzer/explain/sampled.h"
#include "analyzer/explain/waiters.h"
#include "analyzer/explain/words.h"

enum { PATH_NAMES = 4, MOST_PARTS_TOLD = 4 };

/* A distribution's libraries have no source file, a relative one, or one under /usr. */
static bool is_users_own(const struct region *region)
{
    return *region->file == '/' && !g_str_has_prefix(region->file, "/usr/");
}

/*
 * Loose samples tell which function makes the difference on a rank. NULL if none does.
 */
static const struct region *suspect_in_samples(const struct run *run, const struct fix *fix)
{
    uint32_t rank = fix->total.time.max_rank;
    double stake = fix->total.time.max - fix->total.thread_mean;
    const struct samples *samples = run->samples;
    const struct calltree *tree = &samples->tree;
    g_autofree double *excess = g_new0(double, tree->nodes->len);
    FOR_EACH_ROW (const struct value, value, samples->values)
        if (calltree_node(tree, value->node)->region->type == TYPE_USER &&
            fix_has_rank(fix, run, value->rank))
            excess[value->node] +=
                value->amount * ((value->rank == rank) - 1.0 / fix->program->ranks->len);
    for (uint32_t id = tree->nodes->len; id-- > 1;)
        excess[calltree_node(tree, id)->parent->id] += excess[id];
    /* The deepest that holds most of it, but no library's function below one of the user's own. On
     * a busy machine, much of the stake is time off the CPU, which no function holds. */
    const struct node *best = tree->root;
    FOR_EACH (const struct node, node, tree->nodes)
        if (node->parent == best && excess[node->id] > 0.6 * MAX(excess[best->id], stake / 3) &&
            excess[node->id] < 3 * stake &&
            (is_users_own(node->region) || !is_users_own(best->region)))
            best = node;
    return best->depth > 1 ? best->region : NULL;
}

static bool is_among_threads(const struct analysis *analysis, const struct fix *fix)
{
    const struct total *total = &fix->total;
    if (fix->unevenness == UNEVEN_IN_TURN)
        return fix->is_in_team && analysis->breakdown.main.team_waiting_seconds >=
                                      analysis->breakdown.main.shares[SHARE_WAITING] / 3;
    return total->time.mean - total->thread_mean > spread_imbalance(&total->time);
}

static char *imbalance_words(const struct analysis *analysis, const struct fix *fix)
{
    g_autofree char *name = name_of_cause(fix->node, true);
    const struct total *total = &fix->total;
    const struct spread *time = &total->time;
    double ratio = time->max / time->mean;
    if (fix->is_lack)
        return g_strdup_printf("%s takes only %s on rank %u, against %s on average", name,
                               seconds_text(fix->least_seconds).text, fix->least_rank,
                               seconds_text(time->mean).text);
    if (fix->unevenness == UNEVEN_IN_TURN)
        return g_strdup_printf("%s takes longest now on one %s and now on another; the average one "
                               "has %s of it in all",
                               name, is_among_threads(analysis, fix) ? "thread" : "rank",
                               seconds_text(total->thread_mean).text);
    if (is_among_threads(analysis, fix))
        return g_strdup_printf(
            "%s takes %.1f times longer on thread %u of rank %u than on the average thread", name,
            time->max / total->thread_mean, total->max_thread, time->max_rank);
    if (node_is_gpu_work(fix->node) && ratio <= 0.99 * fix->program->ranks->len)
        return g_strdup_printf("%s takes %.*f times longer on rank %u's GPU than on average", name,
                               ratio < 1.2 ? 2 : 1, ratio, time->max_rank);
    if (ratio > 0.99 * fix->program->ranks->len)
        return g_strdup_printf("%s takes %s on rank %u, and next to no time on the other%s", name,
                               seconds_text(time->max).text, time->max_rank,
                               fix->program->ranks->len > 2 ? "s" : "");
    return g_strdup_printf("%s takes %.*f times longer on rank %u than on average (%s against %s)",
                           name, ratio < 1.2 ? 2 : 1, ratio, time->max_rank,
                           seconds_text(time->max).text, seconds_text(time->mean).text);
}

static char *imbalance_text(const struct analysis *analysis, const struct fix *fix)
{
    g_autofree char *words = imbalance_words(analysis, fix);
    return g_strconcat(words, estimate_mark(fix->region), ".", NULL);
}

static const char *kind_of(const struct analysis *analysis, const struct fix *fix)
{
    return is_among_threads(analysis, fix)     ? "thread imbalance"
           : fix->unevenness == UNEVEN_IN_TURN ? "moving imbalance"
           : fix->region->type == TYPE_IO      ? "I/O imbalance"
                                               : "imbalance";
}

static char *advice_for(const struct analysis *analysis, const struct fix *fix)
{
    const struct spread *time = &fix->total.time;
    bool is_among_ranks = spread_imbalance(time) > (time->max - fix->total.thread_mean) / 5;
    if (is_among_threads(analysis, fix))
        return g_strconcat("divide the work evenly among the threads, or try a dynamic schedule",
                           is_among_ranks ? "; the ranks' shares differ too" : "", NULL);
    if (fix->unevenness == UNEVEN_IN_TURN)
        return g_strdup("no fixed division helps, so divide this work anew as it moves, or "
                        "synchronise less often");
    if (fix->is_lack)
        return g_strdup_printf("give rank %u its share of this work", fix->least_rank);
    return g_strdup_printf(fix->region->type == TYPE_IO
                               ? "share rank %u's I/O among the ranks, or overlap it with work"
                               : "give rank %u less of this work",
                           time->max_rank);
}

/* A rank that loses its core again and again in one function looks as if it had more to do. */
static void tell_balancing(const struct telling *telling, struct finding *finding,
                           const char *action, const char *advice)
{
    tell_next_step(telling, finding, action,
                   telling->fixes->choice.is_starved
                       ? "the lack of cores alone can cause this, so measure again with enough "
                         "of them before you move any work"
                       : advice);
}

static void name_sampled_suspect(const struct run *run, struct finding *finding,
                                 const struct fix *fix)
{
    bool has_suspect =
        fix->region->traits & TRAIT_UNNAMED && run_has_loose_samples(run) && finding->rank != NO_ID;
    const struct region *suspect = has_suspect ? suspect_in_samples(run, fix) : NULL;
    if (!suspect)
        return;
    g_autofree char *place = place_text(suspect);
    g_ptr_array_add(finding->details, finding->headline);
    finding->headline = g_strdup_printf(
        "%s takes longer on rank %u than on average, as the samples show.", place, finding->rank);
    finding_name(finding, suspect);
}

/* If the function has several call paths, and is uneven mostly on one. */
static void name_call_path(const struct analysis *analysis, struct finding *finding,
                           const struct fix *fix)
{
    double most = 0;
    double sum = 0;
    const struct node *worst = fix->node;
    FOR_EACH (const struct node, node, analysis->run->tree.nodes) {
        const struct total *total = &analysis->totals->nodes[node->id];
        double seconds = fix_has_node(fix, node) ? total->time.max - total->thread_mean : 0;
        worst = seconds > most ? node : worst;
        most = MAX(most, seconds);
        sum += seconds;
    }
    finding->node = worst;
    if (fix->origin != NO_ID || worst->depth < 2 || most < 0.8 * sum ||
        analysis->totals->nodes[worst->id].sums[METRIC_TIME] >=
            analysis->totals->regions[fix->region->id].sums[METRIC_TIME])
        return;
    g_autofree char *path = path_text(&analysis->run->tree, worst->parent, PATH_NAMES);
    finding_detail(finding, "This is where it is called from %s.", path);
}

static void tell_one(struct telling *telling)
{
    const struct fix *fix = telling->fix;
    struct finding *finding =
        tell(telling, kind_of(telling->analysis, fix), imbalance_text(telling->analysis, fix));
    finding->rank = fix->unevenness == UNEVEN_IN_TURN ? NO_ID
                    : fix->is_lack                    ? fix->least_rank
                                                      : fix->total.time.max_rank;
    if (!fix->is_lack)
        name_sampled_suspect(telling->analysis->run, finding, fix);
    if (!finding->functions->len)
        tell_function(finding, fix->node);
    if (fix->unevenness == UNEVEN_FOR_GOOD)
        name_call_path(telling->analysis, finding, fix);
    tell_samples(telling, finding, fix->region);
    if (node_is_gpu_work(fix->node))
        tell_gpu_waiters(telling, finding);
    else
        tell_waiters(telling, finding);
    g_autofree char *advice = advice_for(telling->analysis, fix);
    tell_balancing(telling, finding,
                   fix->unevenness == UNEVEN_IN_TURN ? "Balancing each step of it" : "Balancing it",
                   advice);
}

/* Takes the text. */
static char *in_its_program(const struct telling *telling, const struct fix *fix, char *text)
{
    g_autofree char *own = text;
    return share_a_program(telling, telling->remedy->fixes)
               ? g_steal_pointer(&own)
               : g_strdup_printf("%s: %s", fix->program->name, own);
}

static void tell_several(struct telling *telling)
{
    const struct remedy *remedy = telling->remedy;
    bool is_pair = __builtin_popcountll(remedy->fixes) == 2;
    g_autofree char *names = names_of_fixes(telling, remedy->fixes, true);
    struct finding *finding =
        tell(telling, kind_of(telling->analysis, telling->fix),
             g_strdup_printf(remedy->needs_each_part ? "%s are uneven, and hide each other."
                                                     : "%s are each a little uneven.",
                             names));
    unsigned count = 0;
    FOR_EACH_FIX (index, remedy->fixes) {
        const struct fix *fix = fix_at(telling->fixes->candidates, index);
        tell_function(finding, fix->node);
        if (count++ < MOST_PARTS_TOLD)
            g_ptr_array_add(finding->details,
                            in_its_program(telling, fix, imbalance_text(telling->analysis, fix)));
    }
    tell_waiters(telling, finding);
    tell_balancing(telling, finding, is_pair ? "Balancing both" : "Balancing them all",
                   remedy->needs_each_part
                       ? "fix them together, since one alone gains less, or even costs time"
                       : "divide this work evenly");
}

void tell_imbalance(struct telling *telling)
{
    if (__builtin_popcountll(telling->remedy->fixes) == 1)
        tell_one(telling);
    else
        tell_several(telling);
}
