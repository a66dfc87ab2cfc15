#include "analyzer/analysis/polling.h"

static const double NOTABLE_SHARE = 0.05; /* of the run */
static const double LEAST_POLLS = 20;     /* a rank */
static const double MOST_HELPER_SECONDS = 5e-6;

static double visits_of(const struct total *totals, const struct node *node)
{
    return totals[node->id].sums[METRIC_VISITS];
}

/* Whether it is called about once a poll, and is too short to do any work. */
static bool helps(const struct total *totals, const struct node *node, const struct node *poll)
{
    return node->parent && node->region->type == TYPE_USER &&
           2 * visits_of(totals, node) > visits_of(totals, poll) &&
           totals[node->id].sums[METRIC_TIME] < MOST_HELPER_SECONDS * visits_of(totals, node);
}

/* The function that repeats the poll; NULL if none does. */
static const struct node *loop_of(const struct total *totals, const struct node *poll)
{
    if (!(poll->region->traits & TRAIT_POLL) ||
        visits_of(totals, poll) < LEAST_POLLS * totals[poll->id].time.ranks)
        return NULL;
    const struct node *loop = poll->parent;
    while (helps(totals, loop, poll))
        loop = loop->parent;
    return loop->region->type == TYPE_USER && visits_of(totals, poll) >= 2 * visits_of(totals, loop)
               ? loop
               : NULL;
}

bool poller_has(const struct poller *poller, const struct totals *totals, const struct node *node)
{
    while (poller_has_helpers(poller) && helps(totals->nodes, node, poller->poll))
        node = node->parent;
    return node == poller->node;
}

/* Another rank may do real work in the same function. */
static double polling_seconds(const struct ledger *values, const bool *is_part,
                              const struct node *poll)
{
    double seconds = 0;
    uint32_t ranks = 0;
    FOR_EACH_PAGE (page, values) {
        double own = 0;
        double polls = 0;
        const struct value *longest = NULL; /* of its node's threads */
        FOR_EACH_IN (const struct value, value, page.rows) {
            polls += value->node == poll->id && value->metric == METRIC_VISITS ? value->amount : 0;
            double counted = longest && longest->node == value->node ? longest->amount : 0;
            if (is_part[value->node] && value->metric == METRIC_TIME && value->amount > counted) {
                own += value->amount - counted;
                longest = value;
            }
        }
        seconds += polls >= LEAST_POLLS ? own : 0;
        ranks += polls >= LEAST_POLLS;
    }
    return seconds / MAX(ranks, 1);
}

struct poller poller_find(const struct run *run, const struct ledger *values,
                          const struct totals *totals, double run_seconds)
{
    struct poller longest = {.seconds = NOTABLE_SHARE * run_seconds};
    g_autofree bool *is_part = g_new(bool, run->tree.nodes->len);
    FOR_EACH (const struct node, poll, run->tree.nodes) {
        struct poller poller = {loop_of(totals->nodes, poll), poll};
        double mean_seconds = 0;
        FOR_EACH (const struct node, node, poller.node ? run->tree.nodes : NULL) {
            is_part[node->id] = poller_has(&poller, totals, node);
            mean_seconds += is_part[node->id] ? totals->nodes[node->id].time.mean : 0;
        }
        if (mean_seconds > NOTABLE_SHARE * run_seconds)
            poller.seconds = polling_seconds(values, is_part, poll);
        longest = poller.seconds > longest.seconds ? poller : longest;
    }
    longest.surely_waits = poller_has_helpers(&longest) &&
                           totals->nodes[longest.node->id].sums[METRIC_TIME] <
                               MOST_HELPER_SECONDS * visits_of(totals->nodes, longest.poll);
    return longest;
}
