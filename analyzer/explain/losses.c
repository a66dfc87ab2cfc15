/* The findings: where run time is lost, ranked by how much is at stake. */
#include "analyzer/explain/explain.h"
#include "analyzer/explain/words.h"
#include "analyzer/model/samples.h"

enum { MOST_FINDINGS = 10, PATH_NAMES = 4 };

/*
 * Shares of the run's time. What changes from step to step, or shows only as waiting, looks like
 * the noise of a busy machine, and must be larger to count.
 */
static const double LEAST_IMBALANCE = 0.02;
static const double LEAST_UNSTEADY = 0.05;
static const double LEAST_TRANSFER = 0.10;
static const double LEAST_SCATTERED = 0.20;
static const double LEAST_SECONDS = 0.001;
static const double LEAST_RATIO = 1.05;
static const double MARKED_RATIO = 1.4;

struct detective {
    struct analysis *analysis;
    double seconds;
    uint32_t ranks;
    bool trusts_path;
    bool *is_cause; /* by node: a finding names it */
};

static bool matters(const struct detective *detective, double stake, double share)
{
    return stake >= MAX(share * detective->seconds, LEAST_SECONDS);
}

static void set_stake(const struct detective *detective, struct finding *finding, double stake,
                      const char *action, const char *advice)
{
    finding->stake_seconds = stake;
    finding->next_step =
        g_strdup_printf("%s would save up to %s (%s): %s.", action, seconds_text(stake).text,
                        percent_text(share_of_run(detective->analysis, stake)).text, advice);
}

static bool is_subject(const struct node *node, const struct node *subject, bool by_region)
{
    return by_region ? node->region == subject->region : node == subject;
}

static void describe_waiters(struct detective *detective, struct finding *finding,
                             const struct total *total, bool by_region)
{
    const struct analysis *analysis = detective->analysis;
    g_autofree uint8_t *bits = g_malloc0(analysis->rank_count / 8 + 1);
    const struct blame *largest = NULL;
    FOR_EACH_IN (const struct blame, blame, analysis->blames) {
        if (!is_subject(calltree_node(&analysis->tree, blame->cause), finding->node, by_region))
            continue;
        detective->is_cause[blame->cause] = true;
        largest = !largest || blame->seconds > largest->seconds ? blame : largest;
        for (uint32_t byte = 0; blame->seconds > total->sums[METRIC_DELAY_SHORT] / 20 &&
                                byte <= analysis->rank_count / 8;
             byte++)
            bits[byte] |= blame->waiters[byte];
    }
    g_autoptr(GArray) waiters = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t rank = 0; rank < analysis->rank_count; rank++)
        if (bits[rank / 8] >> rank % 8 & 1)
            g_array_append_val(waiters, rank);
    if (!largest || !waiters->len)
        return;
    double direct = total->sums[METRIC_DELAY_SHORT];
    double indirect = total->sums[METRIC_DELAY_LONG];
    bool is_threads = largest->metric == METRIC_OMP_BARRIER_WAIT;
    g_autofree char *who = ranks_text(waiters);
    g_autofree char *where = node_path(calltree_node(&analysis->tree, largest->symptom), " > ", 2);
    finding_detail(finding, "%s%s wait%s %s in all for it, %sin %s (%s).",
                   is_threads ? "Threads of " : "", is_threads ? who : capitalised(who),
                   waiters->len == 1 && !is_threads ? "s" : "", seconds_text(direct).text,
                   largest->seconds < 0.8 * direct ? "most of all " : "", where,
                   metrics[largest->metric].words);
    if (indirect > direct / 10)
        finding_detail(finding, "They pass the delay on, which causes %s more waiting.",
                       seconds_text(indirect).text);
}

/* A distribution's libraries have no source file, a relative one, or one under /usr. */
static bool is_users_own(const struct region *region)
{
    return *region->file == '/' && !g_str_has_prefix(region->file, "/usr/");
}

/* Without hooks, the samples tell which function makes the difference on a rank. NULL if none does.
 */
static const struct region *suspect_in_samples(const struct detective *detective, uint32_t rank,
                                               double stake)
{
    const struct samples *samples = detective->analysis->samples;
    const struct calltree *tree = &samples->tree;
    g_autofree double *excess = g_new0(double, tree->nodes->len);
    FOR_EACH_IN (const struct value, value, samples->values)
        if (calltree_node(tree, value->node)->region->type == TYPE_USER)
            excess[value->node] += value->amount * ((value->rank == rank) - 1.0 / detective->ranks);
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

static char *name_of_cause(const struct node *node)
{
    if (!node->parent)
        return g_strdup("The code outside the recorded functions");
    bool is_unwound = node->region->traits & TRAIT_CALLER;
    g_autofree char *place = place_text(is_unwound ? node->parent->region : node->region);
    if (is_unwound)
        return g_strdup_printf("The code after the call in %s", place);
    return node->region->type == TYPE_IO ? g_strdup_printf("File I/O (%s)", place)
                                         : g_steal_pointer(&place);
}

static struct finding *state_imbalance(struct detective *detective, const struct node *node,
                                       const struct total *total, double stake)
{
    struct analysis *analysis = detective->analysis;
    g_autofree char *name = name_of_cause(node);
    const struct spread *time = &total->time;
    double across_ranks = spread_imbalance(time);
    double across_threads = time->mean - total->thread_mean;
    bool is_io = node->region->type == TYPE_IO;
    struct finding *finding;
    if (across_ranks + across_threads < stake / 2) {
        finding =
            finding_add(analysis, "serialisation",
                        g_strdup_printf("%s holds the run up on one rank after another: the "
                                        "critical path spends %s in it, the mean rank %s.",
                                        name, seconds_text(total->sums[METRIC_CRITICAL_PATH]).text,
                                        seconds_text(total->thread_mean).text));
        set_stake(detective, finding, stake, "Running it evenly and at the same time",
                  "look for a chain of blocking messages, work that moves between ranks, or shared "
                  "cores");
        return finding;
    }
    if (across_threads > across_ranks) {
        finding = finding_add(
            analysis, "thread imbalance",
            g_strdup_printf(
                "%s takes %.1f times longer on thread %u of rank %u than on the average thread.",
                name, time->max / total->thread_mean, total->max_thread, time->max_rank));
        set_stake(detective, finding, stake, "Balancing it",
                  "divide the work evenly among the threads, or try a dynamic schedule");
    } else {
        double ratio = time->max / time->mean;
        finding = finding_add(
            analysis, is_io ? "I/O imbalance" : "imbalance",
            ratio > 0.99 * detective->ranks
                ? g_strdup_printf("%s takes %s on rank %u, and next to no time on the others.",
                                  name, seconds_text(time->max).text, time->max_rank)
                : g_strdup_printf(
                      "%s takes %.*f times longer on rank %u than on average (%s against %s).",
                      name, ratio < 1.2 ? 2 : 1, ratio, time->max_rank,
                      seconds_text(time->max).text, seconds_text(time->mean).text));
        g_autofree char *advice =
            g_strdup_printf(is_io ? "share rank %u's I/O among the ranks, or overlap it with work"
                                  : "give rank %u less of this work",
                            time->max_rank);
        set_stake(detective, finding, stake, "Balancing it", advice);
    }
    finding->rank = time->max_rank;
    return finding;
}

/*
 * On shared cores the critical path follows the scheduler, and may pass by a rank that always has
 * more work. A marked imbalance that others wait for then counts in full.
 */
static double imbalance_stake(const struct detective *detective, const struct total *total,
                              double steady)
{
    if (!detective->trusts_path)
        return steady;
    double on_path = total->sums[METRIC_CRITICAL_PATH] - total->thread_mean;
    bool is_marked = steady >= (MARKED_RATIO - 1) * total->thread_mean &&
                     matters(detective, steady, LEAST_UNSTEADY) &&
                     total->sums[METRIC_DELAY_SHORT] >= steady / 10;
    return detective->analysis->run.is_crowded && is_marked ? MAX(on_path, steady) : on_path;
}

static bool find_imbalance(struct detective *detective, const struct node *node,
                           const struct total *total, bool by_region)
{
    const struct region *region = node->region;
    if (region->type == TYPE_MPI || region->type == TYPE_TOOL ||
        region->traits & TRAIT_TEAM_BARRIER || total->thread_mean <= 0)
        return false;
    double steady = total->time.max - total->thread_mean;
    double stake = imbalance_stake(detective, total, steady);
    if (!matters(detective, stake, steady < stake / 2 ? LEAST_UNSTEADY : LEAST_IMBALANCE) ||
        stake < (LEAST_RATIO - 1) * total->thread_mean)
        return false;
    struct finding *finding = state_imbalance(detective, node, total, stake);
    finding->node = node;
    bool has_suspect =
        region->traits & TRAIT_CALLER && detective->analysis->samples && finding->rank != NO_ID;
    const struct region *suspect =
        has_suspect ? suspect_in_samples(detective, finding->rank, steady) : NULL;
    if (suspect) {
        g_autofree char *place = place_text(suspect);
        g_ptr_array_add(finding->details, finding->headline);
        finding->headline =
            g_strdup_printf("%s takes longer on rank %u than on the others, as the samples show.",
                            place, finding->rank);
    }
    g_autofree char *path =
        !(region->traits & TRAIT_CALLER) && node->depth > 1 &&
                total->sums[METRIC_TIME] <
                    detective->analysis->totals->regions[region->id].sums[METRIC_TIME]
            ? node_path(node->parent, " > ", PATH_NAMES)
            : NULL;
    if (path)
        finding_detail(finding, "This is where it is called from %s.", path);
    describe_waiters(detective, finding, total, by_region);
    return true;
}

static void find_imbalances(struct detective *detective)
{
    const struct analysis *analysis = detective->analysis;
    const struct totals *totals = analysis->totals;
    /* A function may also matter only as the sum of its call paths. The longest stands for them. */
    g_autofree bool *is_named = g_new0(bool, analysis->tree.regions->len);
    g_autofree const struct node **longest =
        g_new0(const struct node *, analysis->tree.regions->len);
    FOR_EACH (const struct node, node, analysis->tree.nodes) {
        uint32_t region = node->region->id;
        is_named[region] |= find_imbalance(detective, node, &totals->nodes[node->id], false);
        if (!longest[region] ||
            totals->nodes[node->id].time.max > totals->nodes[longest[region]->id].time.max)
            longest[region] = node;
    }
    for (unsigned region = 0; region < analysis->tree.regions->len; region++)
        if (longest[region] && !is_named[region] &&
            !(longest[region]->region->traits & TRAIT_CALLER))
            find_imbalance(detective, longest[region], &totals->regions[region], true);
}

static GArray *ranks_with(const struct analysis *analysis, const struct node *node,
                          enum metric metric, double least)
{
    GArray *ranks = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH_IN (const struct value, value, analysis->values)
        if (value->node == node->id && value->metric == metric && value->amount >= least &&
            (!ranks->len || g_array_index(ranks, uint32_t, ranks->len - 1) != value->rank))
            g_array_append_val(ranks, value->rank);
    return ranks;
}

static const char *advice_for(enum metric metric)
{
    switch (metric) {
    case METRIC_LATE_SENDER:
        return "send earlier, or do other work before the receive completes";
    case METRIC_LATE_RECEIVER:
        return "post the receive earlier, or send without blocking";
    case METRIC_OMP_BARRIER_WAIT:
        return "even out the threads' work before the barrier";
    default:
        return "even out the work before this call";
    }
}

static enum region_type type_of_cause(const struct analysis *analysis, const struct blame *blame)
{
    return calltree_node(&analysis->tree, blame->cause)->region->type;
}

/* A wait that others only passed on is explained where it began. */
static double unexplained_part(const struct detective *detective, const struct node *node,
                               enum metric metric)
{
    double all = detective->analysis->totals->nodes[node->id].sums[metric];
    if (!detective->trusts_path || metric == METRIC_EARLY_REDUCE || metric == METRIC_EARLY_SCAN)
        return all;
    double seconds = 0;
    const struct analysis *analysis = detective->analysis;
    FOR_EACH_IN (const struct blame, blame, analysis->blames) {
        enum region_type cause = type_of_cause(analysis, blame);
        bool is_noted = cause == TYPE_TOOL || (cause == TYPE_MPI && analysis->run.is_crowded);
        if (blame->symptom == node->id && blame->metric == metric &&
            !detective->is_cause[blame->cause] && !is_noted)
            seconds += blame->seconds;
    }
    return MIN(seconds, all);
}

static void name_largest_cause(const struct detective *detective, struct finding *finding)
{
    const struct analysis *analysis = detective->analysis;
    const struct blame *largest = NULL;
    FOR_EACH_IN (const struct blame, blame, analysis->blames)
        if (blame->symptom == finding->node->id && blame->metric == finding->metric &&
            !detective->is_cause[blame->cause] && type_of_cause(analysis, blame) != TYPE_TOOL &&
            (!largest || blame->seconds > largest->seconds))
            largest = blame;
    g_autofree char *cause =
        largest ? node_path(calltree_node(&analysis->tree, largest->cause), " > ", 2) : NULL;
    if (cause)
        finding_detail(finding, "Its largest cause is %s, with %s.", cause,
                       seconds_text(largest->seconds).text);
}

/* Waiting that no finding on a cause accounts for. */
static void find_waiting(struct detective *detective, const struct node *node, enum metric metric)
{
    struct analysis *analysis = detective->analysis;
    double seconds = analysis->totals->nodes[node->id].sums[metric];
    if (!matters(detective, seconds / detective->ranks, LEAST_UNSTEADY))
        return;
    double stake = unexplained_part(detective, node, metric) / detective->ranks;
    g_autoptr(GArray) ranks = ranks_with(analysis, node, metric, 0);
    if (metric == METRIC_OMP_BARRIER_WAIT)
        stake /= MAX(analysis_rank(analysis, g_array_index(ranks, uint32_t, 0))->thread_count, 1);
    if (!matters(detective, stake, LEAST_UNSTEADY))
        return;
    g_autoptr(GArray) longest = ranks_with(analysis, node, metric, stake / 4);
    g_autofree char *who = capitalised(ranks_text(longest->len ? longest : ranks));
    g_autofree char *where = node_path(node, " > ", 2);
    struct finding *finding = finding_add(
        analysis, "waiting",
        g_strdup_printf("%s wait%s %s in all in %s (%s).", who, longest->len == 1 ? "s" : "",
                        seconds_text(seconds).text, where, metrics[metric].words));
    finding->node = node;
    finding->metric = metric;
    name_largest_cause(detective, finding);
    set_stake(detective, finding, stake, "Removing this wait", advice_for(metric));
}

/* Time in MPI that is no waiting, and time in I/O. */
static void find_transfer(struct detective *detective, const struct node *node)
{
    struct analysis *analysis = detective->analysis;
    const struct total *total = &analysis->totals->nodes[node->id];
    double stake = total->time.mean -
                   (total_waiting(total) + total->sums[METRIC_FLUSH_WAIT]) / detective->ranks;
    if (node_is_within(node, TRAITS_STARTUP) || detective->is_cause[node->id] ||
        !matters(detective, stake, LEAST_TRANSFER))
        return;
    FOR_EACH (const struct finding, earlier, analysis->findings)
        if (earlier->node == node && earlier->metric == METRIC_TIME)
            return;
    bool is_io = node->region->type == TYPE_IO;
    g_autofree char *where = node_path(node, " > ", 2);
    struct finding *finding = finding_add(
        analysis, is_io ? "I/O" : "communication",
        g_strdup_printf("%s takes %s on the mean rank%s, and most on rank %u.", where,
                        seconds_text(stake).text,
                        is_io                    ? ""
                        : detective->trusts_path ? ", its waits apart"
                                                 : ", with any waits that were not seen",
                        total->time.max_rank));
    finding->node = node;
    finding->rank = total->time.max_rank;
    if (total->sums[METRIC_VISITS] > 0)
        finding_detail(finding, "That is %s of %s each.",
                       count_of((uint64_t)total->sums[METRIC_VISITS], "call").text,
                       seconds_text(stake * detective->ranks / total->sums[METRIC_VISITS]).text);
    set_stake(detective, finding, stake, "Hiding it",
              is_io ? "move less data, in larger pieces, or overlap it with work"
                    : "make fewer, larger calls, or overlap them with work");
}

static void find_idle_threads(struct detective *detective, const struct node *node)
{
    const struct total *total = &detective->analysis->totals->nodes[node->id];
    double idle = total->sums[METRIC_OMP_IDLE];
    double stake = idle > 0 ? total->thread_mean * idle / (idle + total->sums[METRIC_TIME]) : 0;
    if (!matters(detective, stake, LEAST_UNSTEADY))
        return;
    g_autofree char *name = name_of_cause(node);
    struct finding *finding = finding_add(
        detective->analysis, "idle threads",
        g_strdup_printf(
            "%s runs outside parallel regions for %s, while the OpenMP workers idle for %s in all.",
            name, seconds_text(total->thread_mean).text, seconds_text(idle).text));
    finding->node = node;
    finding->metric = METRIC_OMP_IDLE;
    set_stake(detective, finding, stake, "Sharing it among the threads",
              "put it in a parallel region, or run more ranks with fewer threads");
}

/* Much waiting is significant even if no one call path stands out. */
static void find_scattered_waiting(struct detective *detective)
{
    struct analysis *analysis = detective->analysis;
    double stake = analysis->shares[SHARE_WAITING];
    FOR_EACH_IN (const struct blame, blame, analysis->blames)
        if (type_of_cause(analysis, blame) == TYPE_TOOL &&
            calltree_node(&analysis->tree, blame->cause)->region != analysis->tree.flush)
            stake -= blame->seconds / detective->ranks;
    if (analysis->findings->len || !matters(detective, stake, LEAST_SCATTERED))
        return;
    const struct node *longest = analysis->tree.root;
    unsigned paths = 0;
    FOR_EACH (const struct node, node, analysis->tree.nodes) {
        double seconds = node_is_within(node, TRAIT_FINALIZE)
                             ? 0
                             : total_waiting(&analysis->totals->nodes[node->id]);
        paths += seconds > 0;
        longest = seconds > total_waiting(&analysis->totals->nodes[longest->id]) ? node : longest;
    }
    g_autofree char *where = node_path(longest, " > ", 2);
    struct finding *finding = finding_add(
        analysis, "scattered waiting",
        g_strdup_printf("The waiting has no one cause. It is spread over %s, and the most, %s in "
                        "all, is in %s.",
                        count_of(paths, "call path").text,
                        seconds_text(total_waiting(&analysis->totals->nodes[longest->id])).text,
                        where));
    finding->node = longest;
    set_stake(detective, finding, stake, "Removing all of it",
              "synchronise less often, and give each rank a core of its own");
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *first = *(void *const *)left;
    const struct finding *second = *(void *const *)right;
    /* Accounts of where a job stopped have no stake, and stay in front. */
    if (!first->stake_seconds || !second->stake_seconds)
        return COMPARE(first->stake_seconds > 0, second->stake_seconds > 0);
    return first->stake_seconds != second->stake_seconds
               ? COMPARE(second->stake_seconds, first->stake_seconds)
               : strcmp(first->headline, second->headline);
}

void explain_losses(struct analysis *analysis)
{
    const struct run_facts *run = &analysis->run;
    g_autofree bool *is_cause = g_new0(bool, analysis->tree.nodes->len);
    struct detective detective = {analysis, working_seconds(analysis),
                                  analysis_recorded_ranks(analysis), .is_cause = is_cause};
    detective.trusts_path = analysis->has_causes && analysis_has_whole_trace(analysis);
    unsigned stops = analysis->findings->len;
    find_imbalances(&detective);
    FOR_EACH (const struct node, node, analysis->tree.nodes) {
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            if (metrics[metric].class == CLASS_WAIT)
                find_waiting(&detective, node, metric);
        /* Neither a hung job's time in MPI nor a rank's wait for a core is a transfer. */
        if (node->region->type == TYPE_IO ||
            (node->region->type == TYPE_MPI && !analysis->stops && !run->is_crowded))
            find_transfer(&detective, node);
        if (node->region->type == TYPE_USER)
            find_idle_threads(&detective, node);
    }
    find_scattered_waiting(&detective);
    g_ptr_array_sort(analysis->findings, compare_findings);
    if (analysis->findings->len > stops + MOST_FINDINGS) {
        analysis_note(
            analysis, "%s left out; the tables have them.",
            count_of(analysis->findings->len - stops - MOST_FINDINGS, "smaller finding").text);
        g_ptr_array_set_size(analysis->findings, (int)(stops + MOST_FINDINGS));
    }
}
