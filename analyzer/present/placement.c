#include "analyzer/present/placement.h"

static json_t *nodes_json(const struct placement *placement)
{
    g_autofree uint32_t *ranks = placement_list_ranks(placement);
    const uint32_t *rank = ranks;
    json_t *nodes = json_array();
    FOR_EACH_IN (const uint32_t, size, placement->node_sizes) {
        json_t *own = json_array();
        for (uint32_t index = 0; index < *size; index++)
            json_array_append_new(own, json_integer(*rank++));
        json_array_append_new(nodes, own);
    }
    return nodes;
}

json_t *placement_json(const struct placement *placement, const struct document *document)
{
    const struct grid *grid = &placement->grid;
    json_t *sizes = grid->axes ? json_array() : json_null();
    json_t *periodic = grid->axes ? json_array() : json_null();
    for (unsigned axis = grid->axes; axis-- > 0;) {
        json_array_append_new(sizes, json_integer(grid->sizes[axis]));
        json_array_append_new(periodic, grid_tells_wrapping(grid, axis)
                                            ? json_boolean(grid->is_periodic[axis])
                                            : json_null());
    }
    return json_pack("{si ss so so so so so so so}", "format_version", JSON_FORMAT_VERSION,
                     "headline", document->headline, "grid", sizes, "periodic", periodic, "bytes",
                     json_count(placement->bytes), "bytes_between_nodes_before",
                     json_count(placement->bytes_before), "bytes_between_nodes_after",
                     json_count(placement->bytes_after), "notes", json_strings(document->notes),
                     "nodes", nodes_json(placement));
}

GString *placement_rankfile(const struct placement *placement, char *const *hosts, uint32_t cores)
{
    GString *text = g_string_new("");
    g_autofree uint32_t *taken = g_new0(uint32_t, placement->node_sizes->len);
    for (uint32_t rank = 0; rank < placement->rank_count; rank++) {
        uint32_t node = placement->node_of[rank];
        uint64_t first = (uint64_t)taken[node]++ * cores;
        if (hosts)
            g_string_append_printf(text, "rank %u=%s", rank, hosts[node]);
        else
            g_string_append_printf(text, "rank %u=+n%u", rank, node);
        g_string_append_printf(text, " slot=%" G_GUINT64_FORMAT, first);
        if (cores > 1)
            g_string_append_printf(text, "-%" G_GUINT64_FORMAT, first + cores - 1);
        g_string_append_c(text, '\n');
    }
    return text;
}

GString *placement_hostfile(const struct placement *placement, char *const *hosts)
{
    GString *text = g_string_new("");
    for (uint32_t rank = 0; rank < placement->rank_count; rank++)
        g_string_append_printf(text, "%s\n", hosts[placement->node_of[rank]]);
    return text;
}

GString *placement_rank_order(const struct placement *placement)
{
    g_autofree uint32_t *ranks = placement_list_ranks(placement);
    const uint32_t *rank = ranks;
    GString *text = g_string_new("");
    FOR_EACH_IN (const uint32_t, size, placement->node_sizes)
        for (uint32_t index = 0; index < *size; index++)
            g_string_append_printf(text, "%u%c", *rank++, index + 1 < *size ? ',' : '\n');
    return text;
}
