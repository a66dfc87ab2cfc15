#include "analyzer/explain/explain.h"

#include <math.h>

#include "analyzer/explain/words.h"
#include "analyzer/model/samples.h"

void explain(struct analysis *analysis)
{
    explain_stops(analysis);
    explain_crowding(analysis);
    explain_losses(analysis);
    explain_limits(analysis);
}

double working_seconds(const struct analysis *analysis)
{
    double seconds = 0;
    for (int share = 0; share < SHARE_COUNT; share++)
        seconds += analysis->shares[share];
    return seconds;
}

double share_of_run(const struct analysis *analysis, double seconds)
{
    return CLAMP(seconds / MAX(working_seconds(analysis), 1e-9), 0, 1);
}

char *explain_headline(const struct analysis *analysis)
{
    const struct run_facts *run = &analysis->run;
    GString *text = g_string_new(run->program);
    if (run->uses_mpi || analysis->rank_count > 1)
        g_string_append_printf(text, " on %s", count_of(analysis->rank_count, "rank").text);
    g_string_append_printf(text, ", %s", seconds_text(run->seconds).text);
    if (!run->is_complete)
        g_string_append(text, run->is_running ? " so far (still running)" : " (incomplete)");
    if (run->uses_mpi && analysis_knows_all_waits(analysis))
        g_string_append_printf(
            text, ": %s of the time is spent waiting.",
            percent_text(share_of_run(analysis, analysis->shares[SHARE_WAITING])).text);
    else if (run->uses_mpi)
        g_string_append_printf(
            text, ": %s of the time is spent in MPI.",
            percent_text(share_of_run(analysis, analysis->shares[SHARE_MPI] +
                                                    analysis->shares[SHARE_WAITING]))
                .text);
    else
        g_string_append(text, ": no MPI call was recorded.");
    if (!isnan(analysis->efficiency.parallel))
        g_string_append_printf(text, " Parallel efficiency is %s.",
                               percent_text(analysis->efficiency.parallel).text);
    return g_string_free(text, false);
}

char *explain_no_finding(const struct analysis *analysis)
{
    bool is_sampled = analysis_prefers_samples(analysis);
    const struct calltree *tree = is_sampled ? &analysis->samples->tree : &analysis->tree;
    const struct region *hottest = NULL;
    double most = 0;
    FOR_EACH (const struct region, region, tree->regions) {
        double seconds = is_sampled ? samples_function(analysis->samples, region)->time.mean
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

char *overhead_text(const struct run_facts *run)
{
    if (isnan(run->overhead_seconds))
        return g_strdup("not known for this trace");
    return g_strdup_printf(
        "about %s, %s of the run (estimated)", seconds_text(run->overhead_seconds).text,
        percent_text(MIN(run->overhead_seconds / MAX(run->seconds, 1e-9), 1)).text);
}

struct finding *finding_add(struct analysis *analysis, const char *kind, char *headline)
{
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){kind, headline, g_ptr_array_new_with_free_func(g_free),
                                .metric = METRIC_TIME, .rank = NO_ID};
    g_ptr_array_add(analysis->findings, finding);
    return finding;
}

void finding_detail(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(finding->details, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
