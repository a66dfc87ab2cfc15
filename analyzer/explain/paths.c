#include "analyzer/explain/paths.h"

#include "analyzer/explain/words.h"

enum { MOST_LISTED = 3 };

static const double LEAST_SHARE = 0.1;

const struct site *site_of_call(const struct node *node)
{
    const struct site *site =
        node->region->type == TYPE_IO && node->parent ? node->parent->site : node->site;
    return site && site->line ? site : NULL;
}

/* How many steps up two paths that end alike first differ; -1 if they never do. */
static int steps_to_difference(const struct node *node, const struct node *other)
{
    int steps = 0;
    for (; node->parent && other->parent && node->region == other->region; steps++) {
        node = node->parent;
        other = other->parent;
    }
    return node->region == other->region ? -1 : steps;
}

/* The name of an OpenMP construct has its function's. */
static bool names_own_function(const struct node *node)
{
    return node->region->label.owner || (node->region->type == TYPE_USER &&
                                         !(node->region->traits & (TRAIT_LIBRARY | TRAIT_UNNAMED)));
}

/* By the steps up from the node. The program's own function and what it calls always count. */
static bool *mark_needed(const struct node *node, unsigned most)
{
    bool *is_needed = g_new0(bool, node->depth + 1);
    most = node->region->label.owner ? 1 : most;
    for (unsigned steps = 0; steps < MIN(most, MAX(node->depth, 1)); steps++)
        is_needed[steps] = true;
    unsigned steps = 0;
    for (; node->parent && !names_own_function(node); node = node->parent)
        steps++;
    if (node->parent && most > 1)
        is_needed[steps] = is_needed[steps - (steps > 0)] = true;
    return is_needed;
}

static void mark_distinctions(const struct calltree *tree, const struct node *node, bool *is_needed)
{
    FOR_EACH (const struct node, other, tree->nodes) {
        bool looks_alike = other->region == node->region &&
                           (other->site == node->site || !node->site || !node->site->line);
        int steps = looks_alike ? steps_to_difference(node, other) : -1;
        if (steps >= 0)
            is_needed[MIN((unsigned)steps, node->depth - 1)] = true;
    }
}

static char *name_in_path(const struct node *node, const struct node *last)
{
    /* Experiments of earlier formats have the line of a call in its caller. */
    bool has_line = node == last->parent && node->region->traits & TRAIT_CALLER && !last->site &&
                    last->region->type != TYPE_IO && last->region->type != TYPE_OMP &&
                    !(last->region->traits & TRAIT_ESTIMATED);
    has_line |= node == last && node->region->type == TYPE_OMP;
    return has_line ? place_text(node->region) : region_short_name(node->region);
}

static GString *join_names(const struct node *last, const bool *is_needed)
{
    unsigned count = last->depth + 1;
    while (!is_needed[count - 1])
        count--;
    GString *text = g_string_new("");
    const struct node *node = last;
    for (unsigned steps = 0; steps < count; steps++, node = node->parent) {
        bool is_shown = is_needed[steps] || (is_needed[steps - 1] && is_needed[steps + 1]);
        if (!is_shown && !is_needed[steps - 1])
            continue;
        g_autofree char *name = is_shown ? name_in_path(node, last) : g_strdup("...");
        g_string_prepend(g_string_prepend(text, steps ? PATH_SEPARATOR : ""), name);
    }
    return text;
}

static char *line_text(const struct site *site, const struct site *previous)
{
    g_autofree char *file = g_path_get_basename(site->file);
    return previous && g_str_equal(previous->file, site->file)
               ? g_strdup_printf("%u", site->line)
               : g_strdup_printf("%s:%u", file, site->line);
}

char *path_text(const struct calltree *tree, const struct node *node, unsigned most)
{
    g_autofree bool *is_needed = mark_needed(node, most);
    if (node->parent && most > 1)
        mark_distinctions(tree, node, is_needed);
    GString *text = join_names(node, is_needed);
    const struct site *site = site_of_call(node);
    g_autofree char *line = site ? line_text(site, NULL) : NULL;
    if (line)
        g_string_append_printf(text, " at %s", line);
    return g_string_free(text, false);
}

/* Joins the calls that have one key, and keeps the largest as their item. Returns the notable. */
static GArray *group_calls(const GArray *calls, const void *(*key_of)(const struct node *node))
{
    GArray *groups = LIST_OF(ranked);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    double all = 0;
    FOR_EACH_IN (const struct ranked, call, calls) {
        void *key = (void *)key_of(call->item);
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (number)
            g_array_index(groups, struct ranked, number - 1).weight += call->weight;
        else
            g_hash_table_insert(numbers, key,
                                GUINT_TO_POINTER(g_array_append_vals(groups, call, 1)->len));
        all += call->weight;
    }
    rankings_sort(groups);
    unsigned count = 0;
    for (double sum = 0; count < groups->len && (!count || sum < (1 - LEAST_SHARE) * all); count++)
        sum += g_array_index(groups, struct ranked, count).weight;
    return g_array_set_size(groups, count);
}

static const void *line_key(const struct node *node)
{
    return site_of_call(node);
}

static const void *caller_key(const struct node *node)
{
    return node->parent;
}

static void append_lines(GString *text, const GArray *lines)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    const struct site *previous = NULL;
    for (unsigned index = 0; index < MIN(lines->len, MOST_LISTED); index++) {
        const struct site *site = site_of_call(g_array_index(lines, struct ranked, index).item);
        if (site)
            g_ptr_array_add(texts, line_text(site, previous));
        previous = site ? site : previous;
    }
    if (!texts->len)
        return;
    if (texts->len < lines->len)
        g_ptr_array_add(texts, g_strdup(count_of(lines->len - texts->len, "more line").text));
    g_autofree char *list = list_text(texts);
    g_string_append_printf(text, " at %s", list);
}

/* Each caller's path is named where it parts from the nearest of the others. */
static void append_callers(GString *text, const GArray *callers)
{
    if (callers->len > MOST_LISTED) {
        g_string_append_printf(text, ", on %s", count_of(callers->len, "call path").text);
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_IN (const struct ranked, caller, callers) {
        const struct node *node = caller->item;
        int most = 0;
        FOR_EACH_IN (const struct ranked, other, callers)
            most = MAX(most, steps_to_difference(node, other->item));
        for (; most > 0 && node->depth > 1; most--)
            node = node->parent;
        g_ptr_array_add(names, region_short_name(node->region));
    }
    g_autofree char *list = list_text(names);
    g_string_append_printf(text, ", called through %s", list);
}

char *calls_text(const struct calltree *tree, GArray *calls)
{
    rankings_sort(calls);
    g_autoptr(GArray) lines = group_calls(calls, line_key);
    g_autoptr(GArray) callers = group_calls(calls, caller_key);
    const struct node *node = g_array_index(callers, struct ranked, 0).item;
    g_autofree bool *is_needed = mark_needed(node, 2);
    if (callers->len == 1 && node->parent)
        mark_distinctions(tree, node, is_needed);
    GString *text = join_names(node, is_needed);
    append_lines(text, lines);
    if (callers->len > 1)
        append_callers(text, callers);
    return g_string_free(text, false);
}
