#include "analyzer/run/regions.h"

enum activity_share region_activity(const struct region *region)
{
    static const enum activity_share shares[] = {
        [TYPE_USER] = SHARE_COMPUTE, [TYPE_MPI] = SHARE_MPI,   [TYPE_OMP] = SHARE_COMPUTE,
        [TYPE_IO] = SHARE_IO,        [TYPE_TOOL] = SHARE_TOOL, [TYPE_GPU] = SHARE_COMPUTE};
    return shares[region->type];
}

/* Not g_intern_string, whose waste grows with the square of the number of strings. */
const char *label_keep(const char *text)
{
    static GStringChunk *texts;
    if (!texts)
        texts = g_string_chunk_new(1 << 16);
    return text ? g_string_chunk_insert_const(texts, text) : NULL;
}

char *region_qualified_name(const struct region *region)
{
    const char *name = region->name;
    const char *end = strrchr(name, ')');
    if (!end || !g_str_has_prefix(region->linkage, "_Z"))
        return g_strdup(name);
    for (int depth = 0; end > name; end--)
        if ((depth += (*end == ')') - (*end == '(')) == 0)
            break;
    return end > name ? g_strndup(name, end - name) : g_strdup(name);
}

char *qualified_place_text(const struct region *region)
{
    g_autofree char *name = region_qualified_name(region);
    g_autofree char *file = g_path_get_basename(region->file);
    if (region->type != TYPE_USER || !*region->file)
        return g_steal_pointer(&name);
    return region->line ? g_strdup_printf("%s (%s:%u)", name, file, region->line)
                        : g_strdup_printf("%s (%s)", name, file);
}

char *region_short_name(const struct region *region)
{
    return region->label.name ? g_strdup(region->label.name) : region_qualified_name(region);
}

char *place_text(const struct region *region)
{
    return region->label.place ? g_strdup(region->label.place) : qualified_place_text(region);
}
