#include "analyzer/present/explorer_tree.h"

#include <stdlib.h>

#include "runtime/support/lookup.h"

enum { MOST_NODES = 8000, MOST_COLUMNS = 256, MOST_CELLS = 150000 };

/* The full names share this, so one is cut only where thousands are long. */
enum { FULL_NAMES_BYTES = 2 << 20 };

/* One metric at one shown node. */
struct series {
    uint32_t metric;
    uint32_t node;
    double sum;
    struct value largest;
    double *columns;
};

static void series_destroy(void *series)
{
    g_free(((struct series *)series)->columns);
    g_free(series);
}

static int compare_descending(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

/* A node that is not shown counts as its nearest ancestor that is. Returns how many are not. */
static unsigned choose_nodes(const struct calltree *tree, const struct ledger *values,
                             uint32_t *shown)
{
    size_t count = tree->nodes->len;
    g_autofree double *below = g_new0(double, count);
    FOR_EACH_ROW (const struct value, value, values)
        below[value->node] += value->metric == METRIC_TIME ? value->amount : 0;
    for (size_t id = count; id-- > 1;)
        below[calltree_node(tree, id)->parent->id] += below[id];
    g_autofree double *sorted = g_memdup2(below, count * sizeof *below);
    qsort(sorted, count, sizeof *sorted, compare_descending);
    uint32_t next = 0;
    FOR_EACH (const struct node, node, tree->nodes)
        shown[node->id] =
            !node->parent || count <= MOST_NODES || below[node->id] > sorted[MOST_NODES]
                ? next++
                : shown[node->parent->id];
    return count - next;
}

/* The most characters that a full name may have, if all are to fit. */
static size_t fit_names(const GPtrArray *regions)
{
    for (size_t most = FULL_NAMES_BYTES;; most /= 2) {
        size_t bytes = 0;
        FOR_EACH (const struct region, region, regions)
            bytes += strnlen(region->name, most);
        if (bytes <= FULL_NAMES_BYTES)
            return most;
    }
}

static json_t *full_names_json(const GPtrArray *regions)
{
    long most = (long)fit_names(regions);
    json_t *list = json_array();
    FOR_EACH (const struct region, region, regions) {
        long length = g_utf8_strlen(region->name, -1);
        g_autofree char *head = g_utf8_substring(region->name, 0, MIN(length, most));
        json_array_append_new(list, json_pack("s+", head, length > most ? "..." : ""));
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
static json_t *nodes_json(const struct calltree *tree, const uint32_t *shown, GPtrArray *regions)
{
    static const char *const types[] = {[TYPE_USER] = "compute",
                                        [TYPE_MPI] = "mpi",
                                        [TYPE_OMP] = "omp",
                                        [TYPE_IO] = "io",
                                        [TYPE_TOOL] = "tool"};
    g_autofree unsigned *numbers = g_new0(unsigned, tree->regions->len); /* from 1 */
    json_t *list = json_array();
    FOR_EACH (const struct node, node, tree->nodes) {
        if (shown[node->id] < json_array_size(list))
            continue;
        const struct region *region = node->region;
        if (!numbers[region->id]) {
            g_ptr_array_add(regions, (void *)region);
            numbers[region->id] = regions->len;
        }
        g_autofree char *name = region_short_name(region);
        g_autofree char *place = place_of(node, name);
        json_array_append_new(
            list, json_pack("[i s s s i]", node->parent ? (int)shown[node->parent->id] : -1, name,
                            types[region->type], place, numbers[region->id] - 1));
    }
    return list;
}

static json_t *series_json(const struct series *series, unsigned column_count)
{
    json_t *columns = json_array();
    for (unsigned column = 0; column < column_count; column++)
        json_array_append_new(columns, series->columns[column] > 0
                                           ? json_figure(series->columns[column])
                                           : json_integer(0));
    return json_pack("[i o o i i o]", series->node, json_figure(series->sum),
                     json_figure(series->largest.amount), series->largest.rank,
                     series->largest.thread, columns);
}

/* Each column is a run of threads. Returns the first thread of each rank, counted over all. */
static uint64_t *lay_out_threads(const struct analysis *analysis)
{
    uint64_t *firsts = g_new0(uint64_t, analysis->run->rank_count + 1);
    FOR_EACH_IN (const struct rank_facts, rank, analysis->run->ranks)
        firsts[rank->rank + 1] =
            firsts[rank->rank] + (rank->is_recorded ? MAX(rank->thread_count, 1) : 0);
    return firsts;
}

static json_t *columns_json(const struct analysis *analysis, const uint64_t *firsts, uint64_t width)
{
    json_t *list = json_array();
    uint64_t threads = firsts[analysis->run->rank_count];
    uint32_t rank = 0;
    for (uint64_t start = 0; start < threads; start += width) {
        while (firsts[rank + 1] <= start)
            rank++;
        uint32_t last = rank;
        while (firsts[last + 1] < MIN(start + width, threads))
            last++;
        json_array_append_new(list, json_pack("[i i i i]", rank, (int)(start - firsts[rank]), last,
                                              (int)MIN(width, threads - start)));
    }
    return list;
}

static json_t *metrics_json(struct lookup *all, unsigned column_count)
{
    json_t *lists[METRIC_COUNT] = {0};
    uint64_t key;
    const struct series *series;
    LOOKUP_EACH (all, key, series) {
        if (!lists[series->metric])
            lists[series->metric] = json_array();
        json_array_append_new(lists[series->metric], series_json(series, column_count));
    }
    json_t *list = json_array();
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (lists[metric])
            json_array_append_new(list, json_pack("{ss ss ss so}", "name", metrics[metric].name,
                                                  "words", metrics[metric].words, "unit",
                                                  metric_is_seconds(metric)              ? "s"
                                                  : metrics[metric].class == CLASS_BYTES ? "B"
                                                                                         : "",
                                                  "series", lists[metric]));
    return list;
}

json_t *explorer_tree_json(const struct analysis *analysis, const struct calltree *tree,
                           const struct ledger *values, uint32_t *shown)
{
    unsigned pruned = choose_nodes(tree, values, shown);
    struct lookup all;
    lookup_init(&all, series_destroy);
    FOR_EACH_ROW (const struct value, value, values)
        lookup_make(&all, pair_key(value->metric, shown[value->node]), sizeof(struct series));
    g_autofree uint64_t *firsts = lay_out_threads(analysis);
    uint64_t threads = MAX(firsts[analysis->run->rank_count], 1);
    uint64_t wanted = CLAMP(MOST_CELLS / MAX(g_hash_table_size(all.table), 1), 1, MOST_COLUMNS);
    uint64_t width = (threads + wanted - 1) / wanted;
    unsigned column_count = (threads + width - 1) / width;
    FOR_EACH_ROW (const struct value, value, values) {
        struct series *series = lookup_get(&all, pair_key(value->metric, shown[value->node]));
        if (!series->columns)
            *series = (struct series){value->metric, shown[value->node],
                                      .columns = g_new0(double, column_count)};
        series->sum += value->amount;
        series->columns[MIN(firsts[value->rank] + value->thread, threads - 1) / width] +=
            value->amount;
        if (value->amount > series->largest.amount)
            series->largest = *value;
    }
    g_autoptr(GPtrArray) regions = g_ptr_array_new();
    json_t *nodes = nodes_json(tree, shown, regions);
    json_t *result =
        json_pack("{so so si so so}", "nodes", nodes, "fullNames", full_names_json(regions),
                  "pruned", pruned, "columns", columns_json(analysis, firsts, width), "metrics",
                  metrics_json(&all, column_count));
    lookup_deinit(&all);
    return result;
}
