#include "analyzer/explain/losses.h"

#include "analyzer/explain/coupling.h"
#include "analyzer/explain/hot_spots.h"
#include "analyzer/explain/idling.h"
#include "analyzer/explain/imbalance.h"
#include "analyzer/explain/machine.h"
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

static void search(struct detective *detective)
{
    const struct run *run = detective->analysis->run;
    FOR_EACH (const struct node, node, run->tree.nodes) {
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            if (metrics[metric].class == CLASS_WAIT)
                find_waiting(detective, node, metric);
        /* Neither a hung job's time in MPI nor a rank's wait for a core is a transfer. */
        if (node->region->type == TYPE_IO ||
            (node->region->type == TYPE_MPI && !run->stops && !run->is_crowded))
            find_transfer(detective, node);
        if (node->region->type == TYPE_USER)
            find_idle_threads(detective, node);
    }
    if (detective->lacks_ranks && run->is_complete)
        find_hot_spots(detective);
}

/* Without a trace, the waiting is not told from the other time in MPI. */
static double waiting_in_mpi(const struct run *run, const struct totals *totals)
{
    double seconds = 0;
    FOR_EACH (const struct node, node, run->tree.nodes)
        if (node->region->type == TYPE_MPI && !node_is_within(node, TRAIT_INIT))
            seconds += run->trace ? total_waiting(&totals->nodes[node->id])
                                  : totals->nodes[node->id].sums[METRIC_TIME];
    return seconds;
}

static void search_programs(const struct detective *whole, void (*find)(struct detective *),
                            const double *explained)
{
    const struct run *run = whole->analysis->run;
    GPtrArray *findings = whole->explanation->findings;
    FOR_EACH (const struct program, program, run->programs.list) {
        g_autoptr(Totals) totals = totals_create(run, whole->analysis->values, program);
        struct detective detective = *whole;
        detective.program = program;
        detective.totals = totals;
        detective.ranks = program->ranks->len;
        detective.coupled_share = MIN(
            explained[program->id] * detective.ranks / MAX(waiting_in_mpi(run, totals), 1e-9), 1);
        unsigned first = findings->len;
        find(&detective);
        for (unsigned index = first; index < findings->len; index++)
            finding_set_program(findings->pdata[index], program);
    }
}

static void find_faults(const struct detective *detective)
{
    struct machine_fault faults[FAULT_COUNT];
    machine_faults_find(detective->analysis->run, detective->analysis->values, faults);
    for (int kind = 0; kind < FAULT_COUNT; kind++) {
        if (!faults[kind].lost_shares ||
            !matters(detective, faults[kind].lost_seconds, LEAST_UNSTEADY))
            continue;
        const char *action;
        g_autofree char *advice = NULL;
        struct finding *finding =
            describe_fault(detective->explanation, kind, &faults[kind], &action, &advice);
        set_stake(detective, finding, faults[kind].lost_seconds, action, advice);
    }
    machine_faults_deinit(faults);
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
        .totals = analysis->totals,
        .ranks = run_recorded_ranks(run),
        .seconds = working_seconds(analysis),
        .lacks_ranks = run_lacks_ranks(run),
        .trusts_path = causes && analysis_has_whole_trace(analysis),
        .is_cause = is_cause,
    };
    unsigned stops = explanation->findings->len;
    if (run_is_coupled(run)) {
        g_autofree double *explained = g_new0(double, run->programs.list->len);
        search_programs(&detective, find_imbalances, explained);
        find_coupling(&detective, explained);
        search_programs(&detective, search, explained);
    } else {
        find_imbalances(&detective);
        search(&detective);
    }
    find_scattered_waiting(&detective);
    find_faults(&detective);
    g_ptr_array_sort(explanation->findings, compare_findings);
    if (explanation->findings->len > stops + MOST_FINDINGS) {
        notes_add(
            &explanation->notes, "%s left out; the tables have them.",
            count_of(explanation->findings->len - stops - MOST_FINDINGS, "smaller finding").text);
        g_ptr_array_set_size(explanation->findings, (int)(stops + MOST_FINDINGS));
    }
}
