#include "analyzer/present/explorer_tree.h"

#include <stdlib.h>

static int compare_descending(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

void shown_tree_init(struct shown_tree *shown, const struct calltree *tree,
                     const struct ledger *values, size_t most_nodes)
{
    size_t count = tree->nodes->len;
    g_autofree double *below = g_new0(double, count);
    FOR_EACH_ROW (const struct value, value, values)
        below[value->node] += value->metric == METRIC_TIME ? value->amount : 0;
    for (size_t id = count; id-- > 1;)
        below[calltree_node(tree, id)->parent->id] += below[id];
    g_autofree double *sorted = g_memdup2(below, count * sizeof *below);
    qsort(sorted, count, sizeof *sorted, compare_descending);
    *shown = (struct shown_tree){tree, g_new(uint32_t, count), g_ptr_array_new()};
    FOR_EACH (const struct node, node, tree->nodes) {
        bool is_shown =
            !node->parent || count <= most_nodes || below[node->id] > sorted[most_nodes];
        shown->places[node->id] = is_shown ? shown->nodes->len : shown->places[node->parent->id];
        if (is_shown)
            g_ptr_array_add(shown->nodes, (void *)node);
    }
}

void shown_tree_deinit(struct shown_tree *shown)
{
    g_free(shown->places);
    g_ptr_array_unref(shown->nodes);
}

/* The most characters that a full name may have, if all are to fit. */
static size_t fit_names(const GPtrArray *regions, size_t name_bytes)
{
    for (size_t most = name_bytes;; most /= 2) {
        size_t bytes = 0;
        FOR_EACH (const struct region, region, regions)
            bytes += strnlen(region->name, most);
        if (bytes <= name_bytes)
            return most;
    }
}

static json_t *full_names_json(const GPtrArray *regions, long most, unsigned *cut)
{
    json_t *list = json_array();
    FOR_EACH (const struct region, region, regions) {
        long length = g_utf8_strlen(region->name, -1);
        g_autofree char *head = g_utf8_substring(region->name, 0, MIN(length, most));
        json_array_append_new(list, json_pack("s+", head, length > most ? "..." : ""));
        *cut += length > most;
    }
    return list;
}

/* Nothing if the short name ends in it. */
static char *place_of(const struct node *node, const char *name)
{
    const struct region *region = node->region;
    bool is_call = node->site && node->site->line;
    g_autofree char *file = g_path_get_basename(is_call ? node->site->file : region->file);
    if (is_call)
        return g_strdup_printf("at %s:%u", file, node->site->line);
    g_autofree char *place = g_strdup_printf("%s:%u", file, region->line);
    g_autofree char *ending = g_strconcat(place, ")", NULL);
    bool has_source = region->type == TYPE_USER || region->type == TYPE_OMP;
    return region->line && has_source && !g_str_has_suffix(name, ending) ? g_steal_pointer(&place)
                                                                         : g_strdup("");
}

/* `regions` is filled with those that the nodes refer to. */
static json_t *nodes_json(const struct shown_tree *shown, GPtrArray *regions)
{
    static const char *const types[] = {
        [TYPE_USER] = "compute", [TYPE_MPI] = "mpi",   [TYPE_OMP] = "omp",
        [TYPE_IO] = "io",        [TYPE_TOOL] = "tool", [TYPE_GPU] = "compute"};
    g_autofree unsigned *numbers = g_new0(unsigned, shown->tree->regions->len); /* from 1 */
    json_t *list = json_array();
    FOR_EACH (const struct node, node, shown->nodes) {
        const struct region *region = node->region;
        if (!numbers[region->id]) {
            g_ptr_array_add(regions, (void *)region);
            numbers[region->id] = regions->len;
        }
        g_autofree char *name = region_short_name(region);
        g_autofree char *place = place_of(node, name);
        json_array_append_new(
            list, json_pack("[i s s s i]", node->parent ? (int)shown->places[node->parent->id] : -1,
                            name, types[region->type], place, numbers[region->id] - 1));
    }
    return list;
}

json_t *shown_tree_json(const struct shown_tree *shown, size_t name_bytes)
{
    g_autoptr(GPtrArray) regions = g_ptr_array_new();
    json_t *nodes = nodes_json(shown, regions);
    unsigned cut = 0;
    json_t *names = full_names_json(regions, (long)fit_names(regions, name_bytes), &cut);
    return json_pack("{so so si si}", "nodes", nodes, "fullNames", names, "cutNames", cut, "pruned",
                     shown->tree->nodes->len - shown->nodes->len);
}
