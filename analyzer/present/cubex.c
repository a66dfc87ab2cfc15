#include "analyzer/present/cubex.h"

#include "analyzer/cube/rows.h"
#include "analyzer/present/cube_anchor.h"
#include "runtime/support/lookup.h"

/* Less is what rounding leaves when all of a call's time goes to a wait of another kind. */
static const double LEAST_AMOUNT = 1e-12;

struct cell {
    uint32_t column;
    double amount;
};

struct cells {
    struct ledger *ledger; /* by metric and path */
    GArray **paths;        /* by metric: those that have a row; may be NULL */
    GHashTable *rows;
};

/* By node: the first with the same regions from the root on. */
static uint32_t *find_firsts(const struct calltree *tree)
{
    uint32_t *firsts = g_new0(uint32_t, tree->nodes->len);
    g_autoptr(GHashTable) known = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH (const struct node, node, tree->nodes) {
        if (!node->parent)
            continue;
        void *key = GSIZE_TO_POINTER(pair_key(firsts[node->parent->id], node->region->id));
        if (!g_hash_table_contains(known, key))
            g_hash_table_insert(known, key, GUINT_TO_POINTER(node->id));
        firsts[node->id] = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
    }
    return firsts;
}

/* A parent has a lower id than its children, so two sweeps give each path its place. */
static void lay_out_paths(struct cube_layout *layout, const struct calltree *tree)
{
    unsigned count = tree->nodes->len;
    g_autofree uint32_t *firsts = find_firsts(tree);
    g_autofree uint32_t *below = g_new0(uint32_t, count);
    for (uint32_t id = count; id-- > 1;)
        if (firsts[id] == id)
            below[firsts[calltree_node(tree, id)->parent->id]] += below[id] + 1;
    g_autofree uint32_t *taken = g_new0(uint32_t, count);
    g_ptr_array_set_size(layout->paths, (int)below[ROOT_NODE] + 1);
    FOR_EACH (const struct node, node, tree->nodes) {
        uint32_t *place = &layout->places[node->id];
        *place = layout->places[firsts[node->id]];
        if (firsts[node->id] != node->id)
            continue;
        if (node->parent) {
            uint32_t parent = firsts[node->parent->id];
            *place = layout->places[parent] + 1 + taken[parent];
            taken[parent] += below[node->id] + 1;
        }
        layout->paths->pdata[*place] = (void *)node;
    }
}

static void lay_out_columns(struct cube_layout *layout)
{
    const struct run *run = layout->analysis->run;
    uint32_t *counts = layout->columns + 1;
    FOR_EACH_ROW (const struct value, value, layout->analysis->values)
        counts[value->rank] = MAX(counts[value->rank], value->thread + 1);
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        counts[rank] = layout->columns[rank] + MAX(counts[rank], 1);
}

static void add_cell(struct cells *cells, uint32_t metric, uint32_t path, struct cell cell)
{
    if (cell.amount < LEAST_AMOUNT)
        return;
    ledger_add(cells->ledger, pair_key(metric, path), &cell);
    if (!g_hash_table_add(cells->rows, GSIZE_TO_POINTER(pair_key(metric, path))))
        return;
    if (!cells->paths[metric])
        cells->paths[metric] = g_array_new(false, false, sizeof path);
    g_array_append_val(cells->paths[metric], path);
}

static void add_rank(struct cells *cells, const struct cube_layout *layout, GArray *values)
{
    FOR_EACH_IN (struct value, value, values)
        value->node = layout->places[value->node];
    values_join(values, layout->analysis->run->metrics);
    double amounts[TERM_COUNT] = {0};
    FOR_EACH_IN (const struct value, value, values) {
        uint32_t column = layout->columns[value->rank] + value->thread;
        if (value->metric < METRIC_COUNT)
            terms_add(amounts, value->metric, layout->paths->pdata[value->node], value->amount);
        else
            add_cell(cells, cube_id_of_counter(value->metric), value->node,
                     (struct cell){column, value->amount});
        if (value + 1 < value_end && value[1].node == value->node &&
            value[1].thread == value->thread)
            continue;
        for (enum term term = 0; term < TERM_COUNT; term++)
            add_cell(cells, term, value->node, (struct cell){column, amounts[term]});
        memset(amounts, 0, sizeof amounts);
    }
}

static void write_values(struct archive *writer, const struct cells *cells, uint32_t columns)
{
    g_autofree union {
        double real;
        uint64_t whole;
    } *row = g_malloc(columns * sizeof *row);
    uint32_t last = NO_ID;
    FOR_EACH_PAGE (page, cells->ledger) {
        uint32_t metric = page.key >> 32;
        if (metric != last) {
            g_array_sort(cells->paths[metric], compare_ranks);
            rows_begin(writer, last = metric, cells->paths[metric], columns);
        }
        memset(row, 0, columns * sizeof *row);
        FOR_EACH_IN (const struct cell, cell, page.rows)
            if (cube_counts_whole(metric))
                row[cell->column].whole = (uint64_t)MIN(cell->amount + 0.5, 9e18);
            else
                row[cell->column].real = cell->amount;
        container_write(writer, row, columns * sizeof *row);
    }
}

void cubex_write(FILE *out, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autofree uint32_t *places = g_new0(uint32_t, run->tree.nodes->len);
    g_autofree uint32_t *columns = g_new0(uint32_t, run->rank_count + 1);
    struct cube_layout layout = {analysis, paths, places, columns};
    lay_out_paths(&layout, &run->tree);
    lay_out_columns(&layout);

    uint32_t metric_count = cube_id_of_counter(run->metrics->len);
    g_autoptr(Ledger) ledger = ledger_create(sizeof(struct cell), NULL);
    g_autoptr(GHashTable) rows = g_hash_table_new(lookup_hash, NULL);
    g_autofree GArray **row_paths = g_new0(GArray *, metric_count);
    struct cells cells = {ledger, row_paths, rows};
    FOR_EACH_PAGE (page, analysis->values)
        add_rank(&cells, &layout, page.rows);

    struct archive *writer = container_create(out);
    g_autoptr(GString) anchor = cube_anchor_text(&layout);
    write_values(writer, &cells, columns[run->rank_count]);
    container_add(writer, CUBE_ANCHOR, anchor->len);
    container_write(writer, anchor->str, anchor->len);
    container_finish(writer);
    for (uint32_t metric = 0; metric < metric_count; metric++)
        g_clear_pointer(&row_paths[metric], g_array_unref);
}
