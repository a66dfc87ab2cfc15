#include "analyzer/explain/sampled.h"

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/words.h"

enum { LEAST_TOLD_SAMPLES = 10, MOST_NAMED = 3 };

static const double LEAST_SHARE = 0.1;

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
    g_autoptr(GArray) callees = rank_callees(samples, region, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    double seconds = 0;
    FOR_EACH_IN (const struct ranked, callee, callees) {
        if (callee->weight < LEAST_SHARE * function->seconds || names->len == MOST_NAMED)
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

/* By the samples' regions: whether hooks time it. */
static bool *mark_recorded(const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->run->samples->tree;
    bool *is_recorded = g_new0(bool, tree->regions->len);
    FOR_EACH (const struct region, region, analysis->run->tree.regions) {
        const struct region *own = g_hash_table_lookup(tree->regions_by_key, region);
        if (own && analysis->totals->regions[region->id].time.max > 0)
            is_recorded[own->id] = true;
    }
    return is_recorded;
}

/* Of the samples' regions: those whose time the hooks count as the function's, and itself. */
static GArray *rank_inner_functions(const struct analysis *analysis, const struct region *function)
{
    const struct samples *samples = analysis->run->samples;
    const struct region *outer = g_hash_table_lookup(samples->tree.regions_by_key, function);
    g_autofree bool *is_recorded = mark_recorded(analysis);
    g_autofree double *by_node = g_new0(double, samples->tree.nodes->len);
    FOR_EACH_ROW (const struct value, value, samples->values)
        by_node[value->node] += value->amount;
    g_autofree double *by_region = g_new0(double, samples->tree.regions->len);
    FOR_EACH (const struct node, node, samples->tree.nodes) {
        const struct node *holder = node->region->type == TYPE_USER ? own_function_of(node) : NULL;
        const struct node *above = holder;
        while (above && !is_recorded[above->region->id])
            above = above->parent;
        if (above && above->region == outer)
            by_region[holder->region->id] += by_node[node->id];
    }
    GArray *ranking = LIST_OF(ranked);
    FOR_EACH (const struct region, region, samples->tree.regions)
        if (by_region[region->id] > 0)
            g_array_append_vals(ranking,
                                &(struct ranked){region, by_region[region->id], region->name}, 1);
    rankings_sort(ranking);
    return ranking;
}

/* Returns false if most of the function's time is in its own lines. */
static bool tell_inner_functions(const struct analysis *analysis, struct finding *finding,
                                 const struct region *function)
{
    g_autoptr(GArray) ranking = rank_inner_functions(analysis, function);
    double seconds = 0;
    FOR_EACH_IN (const struct ranked, inner, ranking)
        seconds += inner->weight;
    if (seconds * analysis->run->sample_hz < LEAST_TOLD_SAMPLES ||
        samples_find_function(analysis->run->samples, function)->seconds > seconds / 2)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_IN (const struct ranked, inner, ranking) {
        g_autofree char *place = place_text(inner->item);
        if (!names->len || (names->len < MOST_NAMED && inner->weight >= LEAST_SHARE * seconds))
            g_ptr_array_add(
                names,
                g_strdup_printf("%s in %s", percent_text(inner->weight / seconds).text, place));
    }
    g_autofree char *list = list_text(names);
    finding_detail(
        finding,
        "That includes functions without hooks, such as inlined ones: the samples show %s.", list);
    return true;
}

void tell_samples(const struct telling *telling, struct finding *finding,
                  const struct region *region)
{
    static const double LEAST_CPU_SHARE = 0.8;
    const struct samples *samples = telling->analysis->run->samples;
    const struct sampled_function *function =
        samples ? samples_find_function(samples, region) : NULL;
    if (function && telling->analysis->run->has_hooks &&
        tell_inner_functions(telling->analysis, finding, region))
        return;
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
