#include "analyzer/present/path_values.h"

#include "runtime/support/lookup.h"

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Fills `paths` in order, and returns each node's place among them. */
static uint32_t *sort_paths(const struct calltree *tree,
                            char *(*name_path)(const struct node *node), GPtrArray *paths)
{
    g_autofree char **of_node = g_new0(char *, tree->nodes->len);
    FOR_EACH (const struct node, node, tree->nodes)
        g_ptr_array_add(paths, of_node[node->id] = name_path(node));
    g_ptr_array_sort(paths, compare_paths);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned index = 0; index < paths->len; index++)
        g_hash_table_insert(places, paths->pdata[index], GUINT_TO_POINTER(index));
    uint32_t *place_of = g_new(uint32_t, tree->nodes->len);
    for (unsigned node = 0; node < tree->nodes->len; node++)
        place_of[node] = GPOINTER_TO_UINT(g_hash_table_lookup(places, of_node[node]));
    return place_of;
}

struct path_values path_values_of(const struct run *run, const struct calltree *tree,
                                  const struct ledger *values,
                                  char *(*name_path)(const struct node *node))
{
    struct path_values table = {ledger_create(sizeof(struct value), NULL),
                                g_ptr_array_new_with_free_func(g_free)};
    g_autofree uint32_t *place_of = sort_paths(tree, name_path, table.paths);
    uint32_t metric_places[MOST_METRICS] = {0};
    for (uint32_t metric = 0; metric < run->metrics->len; metric++)
        FOR_EACH_IN (const struct metric_description, other, run->metrics)
            metric_places[metric] += strcmp(other->name, run_metric(run, metric)->name) < 0;
    FOR_EACH_PAGE (page, values) {
        FOR_EACH_IN (struct value, value, page.rows)
            value->node = place_of[value->node];
        /* Static functions of one name give different nodes the same path. */
        values_join(page.rows, run->metrics);
        FOR_EACH_IN (const struct value, value, page.rows)
            ledger_add(table.values, pair_key(metric_places[value->metric], value->node), value);
    }
    return table;
}

void path_values_deinit(struct path_values *table)
{
    ledger_destroy(table->values);
    g_ptr_array_unref(table->paths);
}
