#include "analyzer/explain/waiters.h"

#include "analyzer/explain/paths.h"
#include "analyzer/explain/words.h"
#include "runtime/support/lookup.h"

/* The waiting in one function's calls of one region, on whatever call path. */
struct symptom {
    const struct blame *largest;
    double seconds;
};

static bool is_cause(const struct telling *telling, const struct blame *blame)
{
    const struct node *cause = calltree_node(&telling->analysis->run->tree, blame->cause);
    FOR_EACH_FIX (index, telling->remedy->fixes)
        if (fix_has_node(fix_at(telling->fixes->candidates, index), cause))
            return true;
    return false;
}

static uint64_t symptom_key(const struct run *run, const struct blame *blame)
{
    const struct node *node = calltree_node(&run->tree, blame->symptom);
    return mix_key(pair_key(node->region->id, node_origin(node)), blame->metric);
}

static struct symptom *symptom_of(struct lookup *symptoms, const struct run *run,
                                  const struct blame *blame)
{
    return lookup_make(symptoms, symptom_key(run, blame), sizeof(struct symptom));
}

static char *symptom_text(const struct telling *telling, const struct blame *largest)
{
    const struct run *run = telling->analysis->run;
    g_autoptr(GArray) calls = LIST_OF(ranked);
    FOR_EACH_IN (const struct blame, blame, telling->blames)
        if (is_cause(telling, blame) && symptom_key(run, blame) == symptom_key(run, largest))
            g_array_append_vals(
                calls,
                &(struct ranked){calltree_node(&run->tree, blame->symptom), blame->seconds, ""}, 1);
    return calls_text(&run->tree, calls);
}

/* Of the ranks that have a bit, those with a notable part of the waiting on the marked paths. */
static void list_waiters(const struct analysis *analysis, const bool *is_marked,
                         const uint8_t *bits, GArray *waiters)
{
    g_autofree double *seconds = g_new0(double, analysis->run->rank_count);
    double most = 0;
    FOR_EACH_ROW (const struct value, value, analysis->values)
        if (is_marked[value->node] && metric_is_wait(value->metric) &&
            has_waiter(bits, value->rank)) {
            seconds[value->rank] += value->amount;
            most = MAX(most, seconds[value->rank]);
        }
    for (uint32_t rank = 0; rank < analysis->run->rank_count; rank++)
        if (seconds[rank] > most / 20)
            g_array_append_val(waiters, rank);
}

/* Returns the worst symptom, and gives the ranks that have a notable one. */
static struct symptom find_symptoms(const struct telling *telling, GArray *waiters, double *seconds)
{
    const struct run *run = telling->analysis->run;
    __attribute__((cleanup(lookup_deinit))) struct lookup symptoms;
    lookup_init(&symptoms, g_free);
    struct symptom worst = {0};
    FOR_EACH_IN (const struct blame, blame, telling->blames) {
        if (!is_cause(telling, blame))
            continue;
        struct symptom *symptom = symptom_of(&symptoms, run, blame);
        symptom->seconds += blame->seconds;
        if (!symptom->largest || blame->seconds > symptom->largest->seconds)
            symptom->largest = blame;
        worst = symptom->seconds > worst.seconds ? *symptom : worst;
        *seconds += blame->seconds;
    }
    g_autofree uint8_t *bits = g_malloc0(run->rank_count / 8 + 1);
    g_autofree bool *is_marked = g_new0(bool, run->tree.nodes->len);
    FOR_EACH_IN (const struct blame, blame, telling->blames) {
        const struct symptom *symptom =
            is_cause(telling, blame) ? symptom_of(&symptoms, run, blame) : NULL;
        bool is_notable = symptom && symptom->seconds > worst.seconds / 20 &&
                          blame->seconds > symptom->largest->seconds / 20;
        is_marked[blame->symptom] |= is_notable;
        for (uint32_t byte = 0; is_notable && byte <= run->rank_count / 8; byte++)
            bits[byte] |= blame->waiters[byte];
    }
    list_waiters(telling->analysis, is_marked, bits, waiters);
    return worst;
}

/* Reductions, scans and MPI_Finalize pass no delay on, so no cause is blamed for what follows. */
static void tell_unblamed_waiting(const struct telling *telling, struct finding *finding)
{
    const struct analysis *analysis = telling->analysis;
    const struct node *worst = NULL;
    double most = telling->remedy->gain_seconds / 2;
    FOR_EACH (const struct node, node, analysis->run->tree.nodes)
        if (total_waiting(&analysis->totals->nodes[node->id]) > most) {
            most = total_waiting(&analysis->totals->nodes[node->id]);
            worst = node;
        }
    g_autofree char *where = worst ? path_text(&analysis->run->tree, worst, 2) : NULL;
    finding->wait = worst;
    if (where)
        finding_detail(finding, "The run's longest waiting, %s in all, is in %s.",
                       seconds_text(most).text, where);
}

const struct node *find_waiters(const struct telling *telling, GArray *waiters)
{
    struct symptom worst = find_symptoms(telling, waiters, &(double){0});
    return worst.largest && waiters->len && worst.seconds > telling->remedy->gain_seconds / 20
               ? calltree_node(&telling->analysis->run->tree, worst.largest->symptom)
               : NULL;
}

void tell_waiters(const struct telling *telling, struct finding *finding)
{
    double direct = 0;
    double indirect = 0;
    FOR_EACH_FIX (index, telling->remedy->fixes) {
        const double *sums = fix_at(telling->fixes->candidates, index)->total.sums;
        direct += sums[METRIC_DELAY_SHORT];
        indirect += sums[METRIC_DELAY_LONG];
    }
    g_autoptr(GArray) waiters = g_array_new(false, false, sizeof(uint32_t));
    double blamed = 0;
    struct symptom worst = find_symptoms(telling, waiters, &blamed);
    /* A kernel's costs hold its own host's waiting too. */
    FOR_EACH_FIX (index, telling->remedy->fixes)
        direct =
            node_is_gpu_work(fix_at(telling->fixes->candidates, index)->node) ? blamed : direct;
    if (!worst.largest || !waiters->len || direct < telling->remedy->gain_seconds / 20) {
        tell_unblamed_waiting(telling, finding);
        return;
    }
    const char *what = __builtin_popcountll(telling->remedy->fixes) > 1 ? "them" : "it";
    /* The blames do not tell a namesake in another program apart. */
    if (direct < 0.9 * blamed) {
        finding_detail(finding, "Others wait %s in all for %s.", seconds_text(direct).text, what);
        return;
    }
    const struct node *symptom =
        calltree_node(&telling->analysis->run->tree, worst.largest->symptom);
    bool is_threads = symptom->region->type == TYPE_OMP;
    g_autofree char *who = ranks_text(waiters);
    g_autofree char *where = symptom_text(telling, worst.largest);
    finding->wait = symptom;
    finding_detail(finding, "%s%s wait%s %s in all for %s, %sin %s (%s).",
                   is_threads ? "Threads of " : "", is_threads ? who : capitalised(who),
                   waiters->len == 1 && !is_threads ? "s" : "", seconds_text(direct).text, what,
                   worst.seconds < 0.8 * direct ? "most of all " : "", where,
                   metrics[worst.largest->metric].words);
    if (indirect > direct / 10)
        finding_detail(finding, "%s the delay on, which causes %s more waiting.",
                       waiters->len == 1 && !is_threads ? "It passes" : "They pass",
                       seconds_text(indirect).text);
}
