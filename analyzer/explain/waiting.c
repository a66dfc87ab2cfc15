#include "analyzer/explain/waiting.h"

#include "analyzer/explain/sampled.h"
#include "analyzer/explain/words.h"

/* A function runs on one rank after another if the critical path has this many times its mean. */
static const double SERIAL_RATIO = 1.5;

/* Those that have at least a quarter of the mean. */
static GArray *waiting_ranks(const struct analysis *analysis, const struct fix *fix)
{
    GArray *ranks = g_array_new(false, false, sizeof(uint32_t));
    double least = fix->total.sums[fix->metric] / fix->program->ranks->len / 4;
    g_auto(LedgerReader) reader = ledger_read(analysis->values);
    FOR_EACH_IN (const uint32_t, rank, fix->program->ranks) {
        const GArray *values = ledger_page(&reader, *rank);
        double seconds = 0;
        FOR_EACH_IN (const struct value, value, values)
            if (value->metric == fix->metric &&
                fix_has_node(fix, calltree_node(&analysis->run->tree, value->node)))
                seconds += value->amount;
        if (seconds >= least)
            g_array_append_vals(ranks, rank, 1);
    }
    return ranks;
}

static const char *advice_for(enum metric metric)
{
    switch (metric) {
    case METRIC_LATE_SENDER:
        return "send earlier, or do other work before the receive completes";
    case METRIC_LATE_RECEIVER:
        return "post the receive earlier, or send without blocking";
    case METRIC_WAIT_PROGRESS:
        return "the library moves the data only within its calls, so call MPI_Test during the "
               "work, or turn its asynchronous progress on";
    case METRIC_WAIT_LOCK:
        return "do less while the lock is held, or use several locks";
    case METRIC_WAIT_EPOCH:
        return "open and close the epochs earlier, and work after that";
    case METRIC_WAIT_CREATE:
        return "make it once, and keep it";
    default:
        return "do without this call where you can, or start it earlier and without blocking";
    }
}

/*
 * The code that most of the wait is blamed on; NULL if there is none. A call that passed a wait on
 * is no cause of it, least of all the waiting call itself.
 */
static const struct node *largest_cause(const struct telling *telling, double *seconds)
{
    const struct calltree *tree = &telling->analysis->run->tree;
    const struct fix *fix = telling->fix;
    g_autofree double *by_region = g_new0(double, tree->regions->len);
    g_autofree const struct blame **largest = g_new0(const struct blame *, tree->regions->len);
    const struct node *found = NULL;
    FOR_EACH_IN (const struct blame, blame, telling->blames) {
        const struct region *cause = calltree_node(tree, blame->cause)->region;
        if (blame->metric != fix->metric ||
            !fix_has_node(fix, calltree_node(tree, blame->symptom)) || cause == fix->region ||
            cause->type == TYPE_TOOL || cause->type == TYPE_MPI)
            continue;
        by_region[cause->id] += blame->seconds;
        if (!largest[cause->id] || blame->seconds > largest[cause->id]->seconds)
            largest[cause->id] = blame;
        if (by_region[cause->id] > *seconds) {
            *seconds = by_region[cause->id];
            found = calltree_node(tree, largest[cause->id]->cause);
        }
    }
    return *seconds >= fix->total.sums[fix->metric] / 20 ? found : NULL;
}

static char *waiting_text(const struct telling *telling)
{
    const struct fix *fix = telling->fix;
    g_autoptr(GArray) ranks = waiting_ranks(telling->analysis, fix);
    g_autofree char *who = ranks_text(ranks);
    g_autofree char *where = where_of_fix(telling, total_waiting);
    bool is_threads = fix->region->type == TYPE_OMP;
    return g_strdup_printf(
        "%s%s wait%s %s in all in %s (%s).", is_threads ? "Threads of " : "",
        is_threads ? who : capitalised(who), ranks->len == 1 && !is_threads ? "s" : "",
        seconds_text(fix->total.sums[fix->metric]).text, where, metrics[fix->metric].words);
}

static void tell_serialisation(struct telling *telling, const struct node *cause,
                               const struct total *total)
{
    g_autofree char *name = name_of_cause(cause, true);
    struct finding *finding = tell(
        telling, "serialisation",
        g_strdup_printf("%s runs on one rank after another: the critical path spends %s in it, "
                        "the mean rank %s%s.",
                        name, seconds_text(total->sums[METRIC_CRITICAL_PATH]).text,
                        seconds_text(total->thread_mean).text, estimate_mark(cause->region)));
    g_ptr_array_add(finding->details, waiting_text(telling));
    finding->node = cause;
    finding->metric = METRIC_CRITICAL_PATH;
    tell_function(finding, cause);
    tell_function(finding, telling->fix->node);
    tell_next_step(telling, finding, "Running it on all ranks at once",
                   telling->fix->metric == METRIC_LATE_SENDER
                       ? "send before this work and not after it, or pass it on in smaller pieces"
                       : "do not let the ranks take turns at it");
}

void tell_wait(struct telling *telling)
{
    const struct analysis *analysis = telling->analysis;
    const struct fix *fix = telling->fix;
    double seconds = 0;
    const struct node *cause = largest_cause(telling, &seconds);
    const struct total *total = !cause ? NULL
                                : cause->region->traits & TRAIT_UNNAMED
                                    ? &analysis->totals->nodes[cause->id]
                                    : &analysis->totals->regions[cause->region->id];
    if (cause && fix->metric != METRIC_WAIT_LOCK && fix->metric != METRIC_WAIT_PROGRESS &&
        !run_is_coupled(analysis->run) &&
        total->sums[METRIC_CRITICAL_PATH] >= SERIAL_RATIO * total->time.max &&
        total->sums[METRIC_CRITICAL_PATH] - total->time.max >= telling->remedy->gain_seconds / 2) {
        tell_serialisation(telling, cause, total);
        return;
    }
    struct finding *finding = tell(telling, "waiting", waiting_text(telling));
    tell_function(finding, fix->node);
    /* The seconds would include those of the other programs. */
    if (cause &&
        (!run_is_coupled(analysis->run) || total_owner(&analysis->totals->nodes[fix->node->id]))) {
        const struct program *owner = run_is_coupled(analysis->run) ? total_owner(total) : NULL;
        g_autofree char *name = name_of_cause(cause, false);
        finding_detail(finding, "Its largest cause is %s%s%s, with %s%s.", name,
                       owner ? " in " : "", owner ? owner->name : "", seconds_text(seconds).text,
                       estimate_mark(cause->region));
    }
    tell_next_step(telling, finding, "Removing this wait", advice_for(fix->metric));
}

void tell_all_waits(struct telling *telling)
{
    const struct fix *fix = telling->fix;
    g_autofree char *where = where_of_fix(telling, total_waiting);
    struct finding *finding = tell(
        telling, "scattered waiting",
        g_strdup_printf("The waiting has no one cause. It is %s on the mean rank, and the most, "
                        "%s in all, is in %s.",
                        seconds_text(fix->stake_seconds).text,
                        seconds_text(total_waiting(&fix->total)).text, where));
    tell_next_step(telling, finding, "Removing all of it",
                   "synchronise less often, and give each rank a core of its own");
}
