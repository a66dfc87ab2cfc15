#include "analyzer/names/naming.h"

#include "analyzer/names/constructs.h"
#include "analyzer/names/stems.h"
#include "analyzer/run/groups.h"
#include "analyzer/shuffle/cluster.h"

static const char *last_parts(const char *path, unsigned count)
{
    const char *at = path + strlen(path);
    while (at > path && (at[-1] != '/' || --count))
        at--;
    return at;
}

static char *with_place(const char *stem, const char *file, unsigned parts, uint32_t line)
{
    return !*file ? g_strdup(stem)
           : line ? g_strdup_printf("%s (%s:%u)", stem, last_parts(file, parts), line)
                  : g_strdup_printf("%s (%s)", stem, last_parts(file, parts));
}

/* Namesakes show as many folders as tell their files apart, and their lines if they share one. */
static void choose_places(const GPtrArray *namesakes, unsigned parts)
{
    g_autoptr(GHashTable) by_file = groups_create();
    FOR_EACH (struct function, function, namesakes)
        groups_add(by_file, g_strdup(last_parts(function->file, parts)), function);
    g_autoptr(GPtrArray) groups = groups_list(by_file);
    FOR_EACH (const GPtrArray, group, groups) {
        const struct function *first = group->pdata[0];
        bool share_file = true;
        FOR_EACH (struct function, function, group) {
            share_file &= g_str_equal(function->file, first->file);
            function->file_parts = parts;
        }
        if (!share_file)
            choose_places(group, parts + 1);
        else
            FOR_EACH (struct function, function, group)
                function->shows_line |= group->len > 1;
    }
}

static bool is_library(const struct function *function)
{
    return function->model->traits & TRAIT_LIBRARY;
}

/* A library's namesake does not make the user's own function show its file. */
static void add_places(const GPtrArray *functions, struct spellings *spellings)
{
    g_autoptr(GHashTable) by_stem = groups_create();
    FOR_EACH (struct function, function, functions)
        groups_add(by_stem, g_strdup(function->stem), function);
    g_autoptr(GPtrArray) groups = groups_list(by_stem);
    FOR_EACH (const GPtrArray, namesakes, groups) {
        unsigned rivals = 0;
        FOR_EACH (const struct function, function, namesakes)
            rivals += !is_library(function) || !*function->file;
        if (namesakes->len > 1)
            choose_places(namesakes, 1);
        FOR_EACH (struct function, function, namesakes) {
            if (region_is_fortran(function->model))
                spellings_apply(spellings, function->file, function->line, function->stem);
            bool is_bare = !function->shows_line &&
                           (namesakes->len == 1 || (rivals == 1 && !is_library(function)));
            function->short_name =
                with_place(function->stem, is_bare ? "" : function->file, function->file_parts,
                           function->shows_line ? function->line : 0);
        }
    }
}

static void rename_to(struct function *function, char *stem, bool shows_place)
{
    g_free(function->stem);
    g_free(function->short_name);
    function->stem = stem;
    function->short_name =
        with_place(stem, shows_place ? function->file : "", function->file_parts, function->line);
}

/* What is still alike gets its full name, and as the last resort a number. */
static void make_unique(const GPtrArray *functions, GHashTable *taken)
{
    g_autoptr(GHashTable) by_name = groups_create();
    FOR_EACH (struct function, function, functions)
        groups_add(by_name, g_strdup(function->short_name), function);
    FOR_EACH (struct function, function, functions) {
        const GPtrArray *alike = g_hash_table_lookup(by_name, function->short_name);
        const char *name = function->model->name;
        if (alike->len > 1 || g_hash_table_contains(taken, function->short_name))
            rename_to(function, g_strdup(name), false);
        if (g_hash_table_contains(taken, function->short_name))
            rename_to(function, g_strdup(name), true);
        for (unsigned number = 2; g_hash_table_contains(taken, function->short_name); number++)
            rename_to(function, g_strdup_printf("%s #%u", name, number), true);
        g_hash_table_add(taken, function->short_name);
    }
}

static GPtrArray *list_entered(const struct functions *functions, bool are_constructs)
{
    GPtrArray *list = g_ptr_array_new();
    FOR_EACH (struct function, function, functions->list)
        if (function->is_entered && region_is_construct(function->model) == are_constructs)
            g_ptr_array_add(list, function);
    return list;
}

/* Python gives code from a string a file such as "<string>", which would tell the reader nothing.
 */
static const char *shown_name(const struct function *function)
{
    return is_library(function) && *function->file == '<' ? function->stem : function->short_name;
}

static void set_label(struct region *region, const struct function *function)
{
    g_autofree char *place = with_place(function->stem, *function->file ? region->file : "",
                                        function->file_parts, region->line);
    region->label = (struct label){label_keep(shown_name(function)), label_keep(place),
                                   label_keep(function->base), label_keep(function->owner)};
}

void name_regions(const GPtrArray *trees, struct source_search *sources)
{
    g_autoptr(Functions) functions = functions_create(trees);
    FOR_EACH (const struct function, function, functions->list)
        source_search_expect(sources, function->file);
    g_autoptr(Spellings) spellings = spellings_create(sources);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) ordinary = list_entered(functions, false);
    stems_choose(ordinary, spellings);
    add_places(ordinary, spellings);
    make_unique(ordinary, taken);

    g_autoptr(GPtrArray) constructs = list_entered(functions, true);
    constructs_name(functions, trees);
    add_places(constructs, spellings);
    make_unique(constructs, taken);
    FOR_EACH (const struct calltree, tree, trees)
        FOR_EACH (struct region, region, tree->regions)
            if (function_of(functions, region)->is_entered)
                set_label(region, function_of(functions, region));
}

static void pack(GArray *bytes, const char *text)
{
    g_array_append_vals(bytes, text ? text : "", text ? strlen(text) + 1 : 1);
}

static const char *unpack(const GArray *bytes, size_t *offset)
{
    const char *text = *offset < bytes->len ? bytes->data + *offset : "";
    *offset += strlen(text) + 1;
    return *text ? label_keep(text) : NULL;
}

/* Only process 0 knows all that was entered, and the others may not see the same source files. */
static void share_labels(const struct calltree *tree)
{
    g_autoptr(GArray) bytes = g_array_new(false, false, 1);
    FOR_EACH (const struct region, region, tree->regions)
        if (cluster_self() == 0) {
            pack(bytes, region->label.name);
            pack(bytes, region->label.place);
            pack(bytes, region->label.base);
            pack(bytes, region->label.owner);
        }
    cluster_broadcast(bytes);
    size_t offset = 0;
    FOR_EACH (struct region, region, tree->regions) {
        region->label.name = unpack(bytes, &offset);
        region->label.place = unpack(bytes, &offset);
        region->label.base = unpack(bytes, &offset);
        region->label.owner = unpack(bytes, &offset);
    }
}

void run_name_regions(struct run *run, struct source_search *sources)
{
    g_autoptr(GPtrArray) trees = g_ptr_array_new();
    g_ptr_array_add(trees, &run->tree);
    if (run->samples)
        g_ptr_array_add(trees, &run->samples->tree);
    if (cluster_self() == 0)
        name_regions(trees, sources);
    if (cluster_size() > 1)
        share_labels(&run->tree);
}
