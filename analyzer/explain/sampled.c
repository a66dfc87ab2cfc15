#include "analyzer/explain/sampled.h"

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/words.h"

enum { LEAST_TOLD_SAMPLES = 10 };

/* " at solver.c:9", for the line that has most of the callee's time; "" if none is known. */
static char *callee_line_text(const struct samples *samples, const struct region *function,
                              const struct region *callee)
{
    const struct region *holder = g_hash_table_lookup(samples->tree.regions_by_key, function);
    const struct sampled_line *longest = NULL;
    FOR_EACH_IN (const struct sampled_line, place, samples->places)
        if (place->holder == holder->id && place->callee == callee && place->line &&
            (!longest || place->seconds > longest->seconds))
            longest = place;
    g_autofree char *file = longest ? g_path_get_basename(longest->file) : NULL;
    return longest ? g_strdup_printf(" at %s:%u", file, longest->line) : g_strdup("");
}

static void tell_callees(const struct samples *samples, struct finding *finding,
                         const struct region *region, const struct sampled_function *function)
{
    enum { MOST_CALLEES = 3 };
    static const double LEAST_SHARE = 0.1;
    g_autoptr(GArray) callees = rank_callees(samples, region, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    double seconds = 0;
    FOR_EACH_IN (const struct ranked, callee, callees) {
        if (callee->weight < LEAST_SHARE * function->seconds || names->len == MOST_CALLEES)
            break;
        g_autofree char *name = region_short_name(callee->item);
        g_autofree char *line = callee_line_text(samples, region, callee->item);
        g_ptr_array_add(names,
                        g_strdup_printf("%s in %s%s",
                                        percent_text(callee->weight / function->seconds).text, name,
                                        line));
        seconds += callee->weight;
    }
    g_autofree char *list = list_text(names);
    if (seconds >= 2 * LEAST_SHARE * function->seconds)
        finding_detail(finding, "It spends %s.", list);
}

void tell_samples(const struct telling *telling, struct finding *finding,
                  const struct region *region)
{
    static const double LEAST_CPU_SHARE = 0.8;
    const struct samples *samples = telling->analysis->run->samples;
    const struct sampled_function *function =
        samples ? samples_find_function(samples, region) : NULL;
    if (!function || function->seconds * telling->analysis->run->sample_hz < LEAST_TOLD_SAMPLES)
        return;
    tell_callees(samples, finding, region, function);
    if (function->cpu_seconds < LEAST_CPU_SHARE * function->seconds)
        finding_detail(finding, "It is on the CPU for %s of that time, and sleeps for the rest.",
                       percent_text(function->cpu_seconds / function->seconds).text);
}

const char *estimate_mark(const struct region *region)
{
    return region->traits & TRAIT_ESTIMATED ? ", as the samples show" : "";
}
