#include "analyzer/run/calltree.h"

#include "analyzer/run/classify.h"
#include "analyzer/run/classify_gpu.h"
#include "runtime/format/conventions.h"
#include "runtime/format/records.h"
#include "runtime/support/lookup.h"

#define AFTER_CALL_NAME "(code after the call)"
#define OUTSIDE_NAME "(outside functions)"

static void region_destroy(void *data)
{
    struct region *region = data;
    g_free(region->name);
    g_free(region->linkage);
    g_free(region->file);
    g_free(region);
}

static guint region_hash(const void *data)
{
    const struct region *region = data;
    return (g_str_hash(region->name) * 33 + g_str_hash(region->file)) * 33 + region->line;
}

static gboolean regions_are_same(const void *left, const void *right)
{
    const struct region *first = left;
    const struct region *second = right;
    return first->type == second->type && first->line == second->line &&
           g_str_equal(first->name, second->name) && g_str_equal(first->file, second->file);
}

static void site_destroy(void *data)
{
    struct site *site = data;
    g_free(site->function);
    g_free(site->file);
    g_free(site);
}

static guint site_hash(const void *data)
{
    const struct site *site = data;
    return (g_str_hash(site->function) * 33 + site->region->id) * 33 + site->line;
}

static gboolean sites_are_same(const void *left, const void *right)
{
    const struct site *first = left;
    const struct site *second = right;
    return first->region == second->region && first->line == second->line &&
           g_str_equal(first->function, second->function) && g_str_equal(first->file, second->file);
}

void calltree_init(struct calltree *tree)
{
    *tree = (struct calltree){
        .regions = g_ptr_array_new_with_free_func(region_destroy),
        .regions_by_key = g_hash_table_new(region_hash, regions_are_same),
        .sites = g_ptr_array_new_with_free_func(site_destroy),
        .sites_by_key = g_hash_table_new(site_hash, sites_are_same),
        .nodes = g_ptr_array_new_with_free_func(g_free),
        .children = g_hash_table_new(lookup_hash, NULL),
    };
    struct node *root = g_new0(struct node, 1);
    root->region = calltree_region(tree, &(struct region){.traits = TRAIT_CALLER | TRAIT_UNNAMED,
                                                          .name = OUTSIDE_NAME,
                                                          .linkage = "",
                                                          .file = ""});
    g_ptr_array_add(tree->nodes, root);
    tree->root = root;
    tree->after_call =
        calltree_region(tree, &(struct region){.traits = TRAIT_CALLER | TRAIT_UNNAMED,
                                               .name = AFTER_CALL_NAME,
                                               .linkage = "",
                                               .file = ""});
    tree->flush = calltree_region(
        tree,
        &(struct region){.type = TYPE_TOOL, .name = FLUSH_REGION_NAME, .linkage = "", .file = ""});
    tree->pool = calltree_region(
        tree, &(struct region){.name = POOL_REGION_NAME, .linkage = POOL_REGION_NAME, .file = ""});
}

void calltree_deinit(struct calltree *tree)
{
    g_ptr_array_unref(tree->regions);
    g_hash_table_unref(tree->regions_by_key);
    g_ptr_array_unref(tree->sites);
    g_hash_table_unref(tree->sites_by_key);
    g_ptr_array_unref(tree->nodes);
    g_hash_table_unref(tree->children);
}

/* Names are kept as UTF-8, so a model's may match a region's only once they are mended. */
static struct region *find_mended(struct calltree *tree, const struct region *model)
{
    struct region *region = g_new(struct region, 1);
    *region = (struct region){.id = tree->regions->len, .type = model->type, .line = model->line};
    region->name = g_utf8_make_valid(model->name, -1);
    region->linkage = g_utf8_make_valid(model->linkage, -1);
    region->file = g_utf8_make_valid(model->file, -1);
    struct region *known = g_hash_table_lookup(tree->regions_by_key, region);
    if (known) {
        region_destroy(region);
        return known;
    }
    region->traits = classify_name(region->type, region->name);
    region->role = classify_role(region->type, region->name);
    region->mpi_role = classify_mpi_role(region->name);
    region->gpu_role = region->type == TYPE_GPU ? classify_gpu_role(region->name) : GPU_ROLE_NONE;
    g_ptr_array_add(tree->regions, region);
    g_hash_table_add(tree->regions_by_key, region);
    return region;
}

struct region *calltree_region(struct calltree *tree, const struct region *model)
{
    struct region *region = g_hash_table_lookup(tree->regions_by_key, model);
    region = region ? region : find_mended(tree, model);
    /* Threads that read events look regions up, and must write nothing. */
    if (model->traits & ~region->traits)
        region->traits |= model->traits;
    return region;
}

const struct site *calltree_site(struct calltree *tree, const struct site *model)
{
    struct site *site = g_new(struct site, 1);
    *site = (struct site){
        tree->sites->len, model->region->type == TYPE_USER ? tree->after_call : model->region,
        g_utf8_make_valid(model->function, -1), g_utf8_make_valid(model->file, -1), model->line};
    struct site *known = g_hash_table_lookup(tree->sites_by_key, site);
    if (known) {
        site_destroy(site);
        return known;
    }
    g_ptr_array_add(tree->sites, site);
    g_hash_table_add(tree->sites_by_key, site);
    return site;
}

const struct node *calltree_child_at(struct calltree *tree, const struct node *parent,
                                     const struct region *region, const struct site *site)
{
    site = site && site->region == region ? site : NULL;
    for (const struct node *above = parent; above->depth >= FOLD_DEPTH; above = above->parent)
        if (above->region == region && above->site == site)
            return above;
    if (parent->depth == MOST_DEPTH)
        parent = calltree_child(tree, tree->root, tree->pool);
    void *key = GSIZE_TO_POINTER(pair_key(parent->id, site ? ~site->id : region->id));
    g_mutex_lock(&tree->lock);
    struct node *node = g_hash_table_lookup(tree->children, key);
    if (!node) {
        node = g_new(struct node, 1);
        *node = (struct node){tree->nodes->len,
                              parent->depth + 1,
                              parent,
                              region,
                              parent->path_traits | region->traits,
                              site};
        g_ptr_array_add(tree->nodes, node);
        g_hash_table_insert(tree->children, key, node);
    }
    g_mutex_unlock(&tree->lock);
    return node;
}

char *node_callpath(const struct node *node)
{
    unsigned count = MAX(node->depth, 1);
    g_autofree char **names = g_new0(char *, count + 1);
    for (; count > 0; node = node->parent)
        names[--count] = node->region->name;
    return g_strjoinv(";", names);
}
