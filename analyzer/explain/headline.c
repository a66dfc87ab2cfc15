#include "analyzer/explain/headline.h"

#include <math.h>

#include "analyzer/explain/words.h"

char *explain_headline(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    GString *text = g_string_new(run->program);
    if (run->uses_mpi || analysis->run->rank_count > 1)
        g_string_append_printf(text, " on %s", count_of(analysis->run->rank_count, "rank").text);
    g_string_append_printf(text, ", %s", seconds_text(run->seconds).text);
    if (!run->is_complete)
        g_string_append(text, run->is_running ? " so far (still running)" : " (incomplete)");
    if (run->uses_mpi && analysis_knows_all_waits(analysis))
        g_string_append_printf(
            text, ": %s of the time is spent waiting.",
            percent_text(share_of_run(analysis, analysis->breakdown.shares[SHARE_WAITING])).text);
    else if (run->uses_mpi)
        g_string_append_printf(
            text, ": %s of the time is spent in MPI.",
            percent_text(share_of_run(analysis, analysis->breakdown.shares[SHARE_MPI] +
                                                    analysis->breakdown.shares[SHARE_WAITING]))
                .text);
    else
        g_string_append(text, ": no MPI call was recorded.");
    if (!isnan(analysis->breakdown.efficiency.parallel))
        g_string_append_printf(text, " Parallel efficiency is %s.",
                               percent_text(analysis->breakdown.efficiency.parallel).text);
    return g_string_free(text, false);
}

char *explain_no_finding(const struct analysis *analysis)
{
    bool is_sampled = run_prefers_samples(analysis->run);
    const struct calltree *tree = is_sampled ? &analysis->run->samples->tree : &analysis->run->tree;
    const struct region *hottest = NULL;
    double most = 0;
    FOR_EACH (const struct region, region, tree->regions) {
        double seconds = is_sampled ? samples_function(analysis->run->samples, region)->time.mean
                                    : analysis->totals->regions[region->id].time.mean;
        if (region->type == TYPE_USER && !(region->traits & TRAIT_CALLER) && seconds > most) {
            hottest = region;
            most = seconds;
        }
    }
    const char *verdict =
        "Nothing significant: no wait or imbalance that was seen is worth fixing.";
    g_autofree char *place = hottest ? place_text(hottest) : NULL;
    return place ? g_strdup_printf("%s Most time goes to %s: %s.", verdict, place,
                                   seconds_text(most).text)
                 : g_strdup(verdict);
}

char *overhead_text(const struct run *run)
{
    if (isnan(run->overhead_seconds))
        return g_strdup("not known for this trace");
    return g_strdup_printf(
        "about %s, %s of the run (estimated)", seconds_text(run->overhead_seconds).text,
        percent_text(MIN(run->overhead_seconds / MAX(run->seconds, 1e-9), 1)).text);
}
