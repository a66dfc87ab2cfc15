#include "analyzer/read/summary_regions.h"

#include "analyzer/run/classify.h"

struct region *summary_region(const struct summary *summary, uint32_t id, struct calltree *tree)
{
    const struct region_record *record = summary_get(summary, RECORD_REGION, id);
    const struct name_record *name = summary_get(summary, RECORD_NAME, id);
    if (!record || !name)
        return NULL;
    struct region model = classify_record(record);
    model.line = name->line;
    model.name = (char *)name->text;
    model.linkage = (char *)next_string(model.name);
    model.file = (char *)next_string(model.linkage);
    return calltree_region(tree, &model);
}

const struct site *summary_site(const struct summary *summary, uint32_t id, struct calltree *tree)
{
    const struct place_record *site = summary_get(summary, RECORD_SITE, id);
    const struct region *region = site ? summary_region(summary, id, tree) : NULL;
    return region ? calltree_site(tree, &(struct site){0, region, (char *)site->text,
                                                       (char *)place_file(site), site->line})
                  : NULL;
}

const struct region *place_function(const struct place_record *place, unsigned traits,
                                    struct calltree *tree)
{
    char *linkage = (char *)next_string(place->text);
    traits |= (place->flags & PLACE_LIBRARY ? TRAIT_LIBRARY : 0) |
              (place->flags & PLACE_INLINED ? TRAIT_INLINED : 0);
    return calltree_region(tree, &(struct region){.traits = traits,
                                                  .line = place->function_line,
                                                  .name = (char *)place->text,
                                                  .linkage = linkage,
                                                  .file = (char *)next_string(linkage)});
}

GHashTable *summary_paths(const struct summary *summary, struct calltree *tree)
{
    g_autoptr(GHashTable) by_region = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (const struct region_record, record, summary->records[RECORD_REGION]) {
        struct recorded_path end = {NULL, summary_region(summary, record->id, tree),
                                    summary_site(summary, record->id, tree)};
        g_hash_table_insert(by_region, GUINT_TO_POINTER(record->id), g_memdup2(&end, sizeof end));
    }
    GHashTable *paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (const struct node_record, record, summary->records[RECORD_NODE]) {
        const struct recorded_path *parent = recorded_path(paths, record->parent);
        const struct recorded_path *end = recorded_path(by_region, record->region);
        struct recorded_path path = end ? *end : (struct recorded_path){0};
        path.node = parent ? parent->node : tree->root;
        if (path.region && !(path.region->traits & TRAITS_FOLDED))
            path.node = calltree_child_at(tree, path.node, path.region, path.site);
        g_autoptr(GPtrArray) inlined = path.region && path.region->traits & TRAIT_CALLER
                                           ? summary_inlined(summary, record->region)
                                           : NULL;
        FOR_EACH (const struct place_record, place, inlined)
            path.node = calltree_child(tree, path.node, place_function(place, TRAIT_CALLER, tree));
        g_hash_table_insert(paths, GUINT_TO_POINTER(record->id), g_memdup2(&path, sizeof path));
    }
    return paths;
}

const struct node *recorded_path_own(const struct recorded_path *path, struct calltree *tree)
{
    return path->region && path->region->traits & TRAIT_CALLER
               ? calltree_child_at(tree, path->node, tree->after_call, path->site)
               : path->node;
}
