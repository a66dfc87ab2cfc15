#include "analyzer/analysis/calls.h"

/* A line of Python calls MPI through a package, as with `allreduce`, and is known by that call. */
static const struct region *call_as_written(const struct node *node, GHashTable *indirect)
{
    const struct node *entry = node;
    while (entry->parent->parent && entry->parent->region->traits & TRAIT_LIBRARY)
        entry = entry->parent;
    g_autofree char *namesake = g_strconcat("MPI_", entry->region->name, NULL);
    g_autofree char *large_namesake = g_strconcat(namesake, "_c", NULL);
    if (entry == node || g_str_equal(namesake, node->region->name) ||
        g_str_equal(large_namesake, node->region->name) ||
        !g_str_equal(entry->parent->region->name, node->site->function))
        return node->region;
    g_autofree char *name = g_strconcat(entry->region->name, " / ", node->region->name, NULL);
    struct region *call = g_hash_table_lookup(indirect, name);
    if (!call) {
        call = g_memdup2(node->region, sizeof *call);
        call->name = g_steal_pointer(&name);
        g_hash_table_insert(indirect, call->name, call);
    }
    return call;
}

static struct call_place place_of(const struct calltree *tree, const struct node *node,
                                  GHashTable *indirect)
{
    if (node->site)
        return (struct call_place){node->site->function, node->site->file, node->site->line,
                                   call_as_written(node, indirect), node->id};
    const struct node *caller = node->parent;
    while (caller->parent && caller->region->type != TYPE_USER)
        caller = caller->parent;
    /* Experiments of earlier formats have the line of a call in its caller, if that was unwound. */
    bool has_line = !tree->sites->len && caller->region->traits & TRAIT_CALLER;
    return (struct call_place){caller->region->name, has_line ? caller->region->file : "",
                               has_line ? caller->region->line : 0, node->region, node->id};
}

static int compare_places(const void *left, const void *right)
{
    const struct call_place *first = left;
    const struct call_place *second = right;
    int order = strcmp(first->file, second->file);
    order = order ? order : COMPARE(first->line, second->line);
    order = order ? order : strcmp(first->function, second->function);
    return order ? order : strcmp(first->call->name, second->call->name);
}

/* Fills `places`, and returns each node's index among them, or NO_ID. */
static uint32_t *list_places(const struct calltree *tree, GArray *places, GHashTable *indirect)
{
    g_autoptr(GArray) all = LIST_OF(call_place);
    uint32_t *indices = g_new(uint32_t, tree->nodes->len);
    FOR_EACH (const struct node, node, tree->nodes) {
        indices[node->id] = NO_ID;
        if (node->region->type != TYPE_MPI)
            continue;
        struct call_place place = place_of(tree, node, indirect);
        g_array_append_val(all, place);
    }
    g_array_sort(all, compare_places);
    FOR_EACH_IN (const struct call_place, place, all) {
        if (!places->len || compare_places(place - 1, place) != 0)
            g_array_append_vals(places, place, 1);
        indices[place->node] = places->len - 1;
    }
    FOR_EACH (const struct node, node, tree->nodes)
        if (node->region->type == TYPE_IO)
            indices[node->id] = indices[node->parent->id];
    return indices;
}

static void add_value(struct call_row *row, const struct value *value, bool is_call)
{
    if (value->metric == METRIC_TIME)
        row->seconds += value->amount;
    else if (value->metric == METRIC_VISITS && is_call)
        row->visits += value->amount;
    else if (metric_is_wait(value->metric))
        row->waiting_seconds += value->amount;
}

struct calls calls_of(const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->run->tree;
    struct calls calls = {LIST_OF(call_place), ledger_create(sizeof(struct call_row), NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_autofree uint32_t *indices = list_places(tree, calls.places, calls.indirect);
    FOR_EACH_PAGE (page, analysis->values) {
        g_autofree struct call_row *rows = g_new0(struct call_row, calls.places->len + 1);
        FOR_EACH_IN (const struct value, value, page.rows)
            if (indices[value->node] != NO_ID)
                add_value(&rows[indices[value->node]], value,
                          calltree_node(tree, value->node)->region->type == TYPE_MPI);
        for (uint32_t place = 0; place < calls.places->len; place++) {
            rows[place].place = place;
            rows[place].rank = page.key;
            if (rows[place].visits > 0 || rows[place].seconds > 0)
                ledger_add(calls.rows, place, &rows[place]);
        }
    }
    return calls;
}

void calls_deinit(struct calls *calls)
{
    g_array_unref(calls->places);
    ledger_destroy(calls->rows);
    g_hash_table_unref(calls->indirect);
}
