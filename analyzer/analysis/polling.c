#include "analyzer/analysis/polling.h"

static const double NOTABLE_SHARE = 0.05; /* of the run */
static const double LEAST_POLLS = 20;     /* a rank */

static bool polls_repeatedly(const struct analysis *analysis, const struct node *node)
{
    const struct total *totals = analysis->totals->nodes;
    return node->region->traits & TRAIT_POLL && node->parent->region->type == TYPE_USER &&
           totals[node->id].sums[METRIC_VISITS] >=
               MAX(LEAST_POLLS * totals[node->id].time.ranks,
                   2 * totals[node->parent->id].sums[METRIC_VISITS]);
}

const struct node *longest_poller(const struct analysis *analysis)
{
    const struct node *longest = NULL;
    double most = NOTABLE_SHARE * working_seconds(analysis);
    FOR_EACH (const struct node, node, analysis->run->tree.nodes)
        if (node->parent && polls_repeatedly(analysis, node) &&
            analysis->totals->nodes[node->parent->id].time.mean > most) {
            longest = node->parent;
            most = analysis->totals->nodes[longest->id].time.mean;
        }
    return longest;
}
