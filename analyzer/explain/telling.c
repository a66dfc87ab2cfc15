#include "analyzer/explain/telling.h"

#include <math.h>

#include "analyzer/explain/paths.h"
#include "analyzer/explain/words.h"

enum { MOST_NAMES = 4 };

struct finding *tell(struct telling *telling, const char *kind, char *headline)
{
    struct finding *finding = finding_add(telling->explanation, kind, headline);
    finding->node = telling->fix->node;
    finding->metric = telling->fix->metric;
    if (telling->fix->kind == FIX_WAIT || telling->fix->kind == FIX_ALL_WAITS)
        finding->wait = finding->node;
    return finding;
}

void tell_next_step(const struct telling *telling, struct finding *finding, const char *action,
                    const char *advice)
{
    const struct remedy *remedy = telling->remedy;
    double gain = remedy->gain_seconds;
    FOR_EACH_FIX (index, remedy->fixes)
        finding->stake_seconds += fix_at(telling->fixes->candidates, index)->stake_seconds;
    finding->stake_seconds = remedy->is_replayed ? finding->stake_seconds : gain;
    finding->gain_seconds = remedy->is_replayed ? gain : NAN;
    double share = remedy->is_replayed ? gain / telling->fixes->measured_seconds
                                       : share_of_run(telling->analysis, gain);
    finding->next_step =
        g_strdup_printf("%s would save %s%s (%s)%s%s.", action, remedy->is_replayed ? "" : "up to ",
                        seconds_text(gain).text, percent_text(share).text, advice ? ": " : "",
                        advice ? advice : "");
}

const struct node *own_function_of(const struct node *node)
{
    while (node->parent && (node->region->type != TYPE_USER ||
                            node->region->traits & (TRAIT_UNNAMED | TRAIT_LIBRARY)))
        node = node->parent;
    return node->parent ? node : NULL;
}

void tell_function(struct finding *finding, const struct node *node)
{
    node = own_function_of(node);
    if (node)
        finding_name(finding, node->region);
}

/* That line is the user's, also if a library lies between. */
char *caller_text(const struct node *node)
{
    const struct node *caller = node->parent;
    while (caller->parent && caller->region->traits & TRAIT_LIBRARY)
        caller = caller->parent;
    const struct region *region = (caller->parent ? caller : node->parent)->region;
    const struct site *site = node->site;
    if (!site || !site->line)
        return place_text(region);
    g_autofree char *name = region_short_name(region);
    g_autofree char *file = g_path_get_basename(site->file);
    return g_strdup_printf("%s (%s:%u)", name, file, site->line);
}

char *name_of_cause(const struct node *node, bool starts_sentence)
{
    bool is_after_call = node->parent && node->region->traits & TRAIT_UNNAMED;
    g_autofree char *place = is_after_call            ? caller_text(node)
                             : node_is_gpu_work(node) ? region_short_name(node->region)
                                                      : place_text(node->region);
    char *words = !node->parent            ? g_strdup("the code outside the recorded functions")
                  : is_after_call          ? g_strdup_printf("the code after the call in %s", place)
                  : node_is_kernel(node)   ? g_strdup_printf("the kernel %s", place)
                  : node_is_gpu_work(node) ? g_strdup_printf("the copying from %s", place)
                  : node->region->type == TYPE_IO ? g_strdup_printf("file I/O (%s)", place)
                  : node->region->label.owner     ? g_strdup_printf("the %s", place)
                                                  : NULL;
    return !words ? g_steal_pointer(&place) : starts_sentence ? capitalised(words) : words;
}

char *where_of_fix(const struct telling *telling, double (*weigh)(const struct total *total))
{
    const struct analysis *analysis = telling->analysis;
    g_autoptr(GArray) calls = LIST_OF(ranked);
    FOR_EACH (const struct node, node, analysis->run->tree.nodes)
        if (node == telling->fix->node || fix_has_node(telling->fix, node))
            g_array_append_vals(
                calls, &(struct ranked){node, weigh(&analysis->totals->nodes[node->id]), ""}, 1);
    return calls_text(&analysis->run->tree, calls);
}

bool share_a_program(const struct telling *telling, fix_set set)
{
    const GArray *fixes = telling->fixes->candidates;
    FOR_EACH_FIX (index, set)
        if (fix_at(fixes, index)->program != fix_at(fixes, first_fix(set))->program)
            return false;
    return true;
}

char *names_of_fixes(const struct telling *telling, fix_set set, bool starts_sentence)
{
    unsigned count = __builtin_popcountll(set);
    unsigned shown = count > MOST_NAMES ? MOST_NAMES - 1 : count;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_FIX (index, set) {
        const struct fix *fix = fix_at(telling->fixes->candidates, index);
        g_autofree char *name = name_of_cause(fix->node, starts_sentence && !names->len);
        if (names->len < shown)
            g_ptr_array_add(names, share_a_program(telling, set)
                                       ? g_steal_pointer(&name)
                                       : g_strdup_printf("%s in %s", name, fix->program->name));
    }
    if (shown < count)
        g_ptr_array_add(names, g_strdup(count_of(count - shown, "more function").text));
    return list_text(names);
}
