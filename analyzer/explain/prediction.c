#include "analyzer/explain/prediction.h"

#include <math.h>

#include "analyzer/explain/gaps.h"
#include "analyzer/explain/limits.h"
#include "analyzer/explain/words.h"

const char *obstacle_text(enum obstacle obstacle)
{
    static const char *const texts[] = {
        [OBSTACLE_CUT] = "the trace ends before the run does",
        [OBSTACLE_MESSAGES] = "some messages are not in the trace",
        [OBSTACLE_THREADS] = ("threads outside OpenMP teams call MPI, and the trace does not show "
                              "who waits for those threads"),
        [OBSTACLE_TASKS] = "threads wait for OpenMP tasks, and the trace does not show for which",
        [OBSTACLE_RANKS] = "the trace lacks some ranks' events",
    };
    return texts[obstacle];
}

char *outcome_text(const struct explanation *explanation)
{
    const struct run *run = explanation->analysis->run;
    const struct rank_facts *rank = run_rank(run, 0);
    const char *span = selection_is_part(&run->selection) ? "of this window"
                       : run->is_windowed                 ? "of the run, its pauses included,"
                       : rank->init_leave == NO_TIME      ? "of the run"
                       : rank->finalize_enter == NO_TIME  ? "traced after MPI_Init"
                                                          : "between MPI_Init and MPI_Finalize";
    double measured = explanation->measured_seconds;
    double added = explanation->predicted_seconds - measured;
    if (fabs(added) <= 0.0005 * measured)
        return g_strdup_printf("the %s %s would stay the same", seconds_text(measured).text, span);
    return g_strdup_printf("the %s %s would become %s (%s %s)", seconds_text(measured).text, span,
                           seconds_text(explanation->predicted_seconds).text,
                           percent_text(fabs(added) / MAX(measured, 1e-9)).text,
                           added > 0 ? "more" : "less");
}

/* Without hooks, a function is a region at each of its calls. */
static char *subject_text(const struct change *change)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const struct region, region, change->regions)
        g_hash_table_add(names, region_short_name(region));
    if (g_hash_table_size(names) > 1)
        return g_strdup_printf("%s (%s)", change->name,
                               count_of(g_hash_table_size(names), "function").text);
    const struct region *first = change->regions->pdata[0];
    return change->regions->len == 1 ? place_text(first) : region_short_name(first);
}

static char *change_text(const struct change *change)
{
    g_autofree char *name = subject_text(change);
    return isnan(change->factor) ? g_strdup_printf("%s balanced", name)
           : change->factor == 2 ? g_strdup_printf("%s twice as fast", name)
                                 : g_strdup_printf("%s %g times as fast", name, change->factor);
}

static char *changes_text(const struct changes *changes)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_IN (const struct change, change, changes->functions)
        g_ptr_array_add(parts, change_text(change));
    if (changes->has_ideal_network)
        g_ptr_array_add(parts, g_strdup("an ideal network"));
    if (changes->latency_ns)
        g_ptr_array_add(
            parts, g_strdup_printf("%s more latency",
                                   seconds_text(to_seconds((int64_t)changes->latency_ns)).text));
    if (changes->has_no_io)
        g_ptr_array_add(parts, g_strdup("no file I/O"));
    return parts->len ? list_text(parts) : g_strdup("no change");
}

static bool has_estimated_function(const struct changes *changes)
{
    FOR_EACH_IN (const struct change, change, changes->functions)
        FOR_EACH (const struct region, region, change->regions)
            if (region->traits & TRAIT_ESTIMATED)
                return true;
    return false;
}

static void note_lacking_kernels(const struct analysis *analysis, const struct change *change,
                                 struct notes *notes)
{
    const struct run *run = analysis->run;
    FOR_EACH (const struct region, region, change->regions) {
        uint32_t ranks = 0;
        FOR_EACH_PAGE (page, analysis->values) {
            bool has_it = false;
            FOR_EACH_IN (const struct value, value, page.rows) {
                const struct node *node = calltree_node(&run->tree, value->node);
                has_it |= node->region == region && node_is_gpu_work(node);
            }
            ranks += has_it;
        }
        if (ranks && ranks < run->rank_count)
            notes_add(notes, "A kernel is balanced only among the ranks that run it. Giving others "
                             "a share may gain more.");
    }
}

struct explanation *explain_prediction(const struct analysis *analysis,
                                       const struct changes *changes)
{
    const struct run *run = analysis->run;
    const struct prediction *prediction = prediction_of(&analysis->results);
    struct explanation *explanation = explanation_create(analysis);
    explanation->measured_seconds = prediction->measured_seconds;
    explanation->predicted_seconds = prediction->predicted_seconds;
    g_autofree char *what = changes_text(changes);
    g_autofree char *outcome = outcome_text(explanation);
    outlook_add(explanation, "With %s, %s.", what, outcome);
    struct notes *notes = &explanation->notes;
    if (prediction->obstacle)
        notes_add(notes, "The replay covers only part of what happened: %s.",
                  obstacle_text(prediction->obstacle));
    if (changes->has_no_io && !run->watched_io && analysis->breakdown.all.shares[SHARE_IO] <= 0)
        notes_add(notes, "File I/O was not measured in this run, so none was taken out.");
    if (has_estimated_function(changes))
        notes_add(notes, "Without hooks, the functions' times are estimated from samples.");
    FOR_EACH_IN (const struct change, change, changes->functions)
        if (run_has_gpus(run) && isnan(change->factor))
            note_lacking_kernels(analysis, change, notes);
    if (run->is_windowed)
        notes_add(notes, "What ran while recording was paused keeps its time.");
    explain_gaps(run, notes);
    explain_crowding(run, notes);
    explain_limits(analysis, notes);
    return explanation;
}
