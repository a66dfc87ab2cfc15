#include "analyzer/explain/losses.h"

#include "analyzer/explain/idling.h"
#include "analyzer/explain/imbalance.h"
#include "analyzer/explain/transfers.h"
#include "analyzer/explain/waiting.h"
#include "analyzer/explain/words.h"

enum { MOST_FINDINGS = 10 };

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

void explain_losses(struct explanation *explanation)
{
    const struct analysis *analysis = explanation->analysis;
    const struct run *run = analysis->run;
    g_autofree bool *is_cause = g_new0(bool, run->tree.nodes->len);
    const struct causes *causes = causes_of(&analysis->results);
    g_autoptr(GArray) no_blames = LIST_OF(blame);
    struct detective detective = {
        .explanation = explanation,
        .analysis = analysis,
        .blames = causes ? causes->blames : no_blames,
        .seconds = working_seconds(analysis),
        .ranks = run_recorded_ranks(run),
        .trusts_path = causes && analysis_has_whole_trace(analysis),
        .is_cause = is_cause,
    };
    unsigned stops = explanation->findings->len;
    find_imbalances(&detective);
    FOR_EACH (const struct node, node, run->tree.nodes) {
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            if (metrics[metric].class == CLASS_WAIT)
                find_waiting(&detective, node, metric);
        /* Neither a hung job's time in MPI nor a rank's wait for a core is a transfer. */
        if (node->region->type == TYPE_IO ||
            (node->region->type == TYPE_MPI && !run->stops && !run->is_crowded))
            find_transfer(&detective, node);
        if (node->region->type == TYPE_USER)
            find_idle_threads(&detective, node);
    }
    find_scattered_waiting(&detective);
    g_ptr_array_sort(explanation->findings, compare_findings);
    if (explanation->findings->len > stops + MOST_FINDINGS) {
        notes_add(
            &explanation->notes, "%s left out; the tables have them.",
            count_of(explanation->findings->len - stops - MOST_FINDINGS, "smaller finding").text);
        g_ptr_array_set_size(explanation->findings, (int)(stops + MOST_FINDINGS));
    }
}
