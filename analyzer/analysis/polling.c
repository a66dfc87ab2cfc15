#include "analyzer/analysis/polling.h"

static const double NOTABLE_SHARE = 0.05; /* of the run */
static const double LEAST_POLLS = 20;     /* a rank */

static bool polls_repeatedly(const struct total *totals, const struct node *node)
{
    return node->region->traits & TRAIT_POLL && node->parent->region->type == TYPE_USER &&
           totals[node->id].sums[METRIC_VISITS] >=
               MAX(LEAST_POLLS * totals[node->id].time.ranks,
                   2 * totals[node->parent->id].sums[METRIC_VISITS]);
}

/* Another rank may do real work in the same function. */
static double polling_seconds(const struct ledger *values, const struct node *poll)
{
    double seconds = 0;
    uint32_t ranks = 0;
    FOR_EACH_PAGE (page, values) {
        double own = 0;
        double polls = 0;
        FOR_EACH_IN (const struct value, value, page.rows) {
            if (value->node == poll->parent->id && value->metric == METRIC_TIME)
                own = MAX(own, value->amount);
            polls += value->node == poll->id && value->metric == METRIC_VISITS ? value->amount : 0;
        }
        seconds += polls >= LEAST_POLLS ? own : 0;
        ranks += polls >= LEAST_POLLS;
    }
    return seconds / MAX(ranks, 1);
}

struct poller poller_find(const struct run *run, const struct ledger *values,
                          const struct totals *totals, double run_seconds)
{
    struct poller longest = {NULL, NOTABLE_SHARE * run_seconds};
    FOR_EACH (const struct node, node, run->tree.nodes) {
        bool may_be_longer =
            node->parent && polls_repeatedly(totals->nodes, node) &&
            totals->nodes[node->parent->id].time.mean > NOTABLE_SHARE * run_seconds;
        double seconds = may_be_longer ? polling_seconds(values, node) : 0;
        if (seconds > longest.seconds)
            longest = (struct poller){node->parent, seconds};
    }
    return longest;
}
