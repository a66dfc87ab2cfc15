#include "analyzer/names/functions.h"

#include "analyzer/names/fortran.h"
#include "analyzer/names/signature.h"
#include "analyzer/names/syntax.h"
#include "analyzer/run/groups.h"

/* Regions that tell more are placed first, so that the others can join them. */
enum evidence { EVIDENCE_DEFINITION, EVIDENCE_PARTIAL_NAME, EVIDENCE_NO_START };

struct census {
    struct functions *functions;
    GHashTable *by_symbol;  /* groups */
    GHashTable *by_file;    /* groups, by symbol and file */
    GHashTable *constructs; /* the set of their "FILE:LINE" */
    GHashTable *bodies;     /* groups, by file: functions that start where a construct does */
};

static enum evidence evidence_of(const struct region *region)
{
    if (region_is_construct(region))
        return EVIDENCE_DEFINITION;
    return region->type != TYPE_USER || region->traits & TRAIT_CALLER || !*region->file
               ? EVIDENCE_NO_START
           : region_has_partial_name(region) ? EVIDENCE_PARTIAL_NAME
                                             : EVIDENCE_DEFINITION;
}

/* The body of an OpenMP construct in Fortran has its procedure's symbol, but not its name. */
static const char *symbol_of(const struct region *region)
{
    return *region->linkage && region_is_fortran(region) ? region->linkage : region->name;
}

/* Whether one file can hold several functions of this name. */
static bool needs_line(const struct region *region)
{
    enum language language = source_language(region->file);
    bool is_internal = language == LANGUAGE_FORTRAN && *region->name != '_' &&
                       g_str_equal(region->name, region->linkage) &&
                       !g_str_has_suffix(region->name, "_");
    return region_is_construct(region) || language == LANGUAGE_PYTHON || is_internal;
}

/* Other tools give an MPI call the file "MPI". */
static const char *source_of(const struct region *region)
{
    return region->type == TYPE_USER || region_is_construct(region) ? region->file : "";
}

static char *file_key(const struct region *region)
{
    return g_strconcat(symbol_of(region), "\n", source_of(region), NULL);
}

static const GPtrArray *namesakes_in_file(const struct census *census, const struct region *region)
{
    g_autofree char *key = file_key(region);
    return g_hash_table_lookup(census->by_file, key);
}

static char *line_key(const char *file, uint32_t line)
{
    return g_strdup_printf("%s:%u", file, line);
}

const GPtrArray *functions_at(const struct functions *functions, const char *file, uint32_t line)
{
    g_autofree char *key = line_key(file, line);
    return g_hash_table_lookup(functions->by_line, key);
}

static struct function *find_definition(const struct census *census, const struct region *region)
{
    const GPtrArray *namesakes = namesakes_in_file(census, region);
    FOR_EACH (struct function, function, namesakes)
        if (function->line == region->line ||
            !(needs_line(region) || region_has_partial_name(function->model)))
            return function;
    return NULL;
}

static bool has_last_part(const struct region *region, const char *name)
{
    g_autofree char *signature =
        region_is_fortran(region) ? fortran_name(region) : signature_of(region);
    g_autoptr(GArray) parts = signature ? syntax_read_function(signature) : NULL;
    return parts && spans_are_equal((struct span){last_component(parts)->word.start,
                                                  last_component(parts)->arguments.end},
                                    (struct span){name, name + strlen(name)});
}

/* GCC's body of an OpenMP construct has the full name of the function that it lies in. */
static struct function *find_by_body(const struct census *census, const struct region *region)
{
    const GPtrArray *bodies = g_hash_table_lookup(census->bodies, region->file);
    struct function *next = NULL;
    FOR_EACH (struct function, body, bodies)
        if (body->line >= region->line && (!next || body->line < next->line) &&
            has_last_part(body->model, region->name))
            next = body;
    return next;
}

/* The call that starts a construct may have the line after the directive. */
static void list_bodies(struct census *census)
{
    FOR_EACH (const struct function, function, census->functions->list) {
        g_autofree char *here = line_key(function->file, function->line);
        g_autofree char *below = line_key(function->file, function->line + 1);
        if (!region_is_construct(function->model) &&
            (g_hash_table_contains(census->constructs, here) ||
             g_hash_table_contains(census->constructs, below)))
            groups_add(census->bodies, g_strdup(function->file), function);
    }
}

/* Where a template's instances share the line, nothing tells which of them was inlined. */
static struct function *find_full_name(const struct census *census, const struct region *region)
{
    const GPtrArray *there = functions_at(census->functions, region->file, region->line);
    struct function *only = there && there->len == 1 ? there->pdata[0] : NULL;
    return only && has_last_part(only->model, region->name) ? only : find_by_body(census, region);
}

/* A call's file may be that of code which was inlined into the function. */
static struct function *find_by_name(const struct census *census, const struct region *region)
{
    const GPtrArray *in_file = namesakes_in_file(census, region);
    struct function *nearest = NULL;
    FOR_EACH (struct function, function, in_file)
        if (function->line <= region->line && (!nearest || function->line > nearest->line))
            nearest = function;
    if (in_file)
        return nearest ? nearest : in_file->pdata[0];
    const GPtrArray *all = g_hash_table_lookup(census->by_symbol, symbol_of(region));
    struct function *only = all && all->len == 1 ? all->pdata[0] : NULL;
    bool is_in_other_unit = only && source_is_unit(only->file) && source_is_unit(region->file);
    return only && only->model->type == region->type && !is_in_other_unit ? only : NULL;
}

static struct function *add_function(struct census *census, const struct region *region)
{
    struct function *function = g_new(struct function, 1);
    *function = (struct function){region, source_of(region), .file_parts = 1};
    g_ptr_array_add(census->functions->list, function);
    groups_add(census->by_symbol, g_strdup(symbol_of(region)), function);
    groups_add(census->by_file, file_key(region), function);
    return function;
}

static void place_region(struct census *census, const struct region *region, enum evidence evidence)
{
    struct function *function = evidence == EVIDENCE_NO_START ? find_by_name(census, region)
                                                              : find_definition(census, region);
    if (!function && evidence == EVIDENCE_PARTIAL_NAME)
        function = find_full_name(census, region);
    function = function ? function : add_function(census, region);
    g_hash_table_insert(census->functions->by_region, (void *)region, function);
    function->is_entered |= (region->traits & TRAITS_FOLDED) != 0;
    if (g_str_equal(function->model->name, function->model->linkage) &&
        !g_str_equal(region->name, region->linkage))
        function->model = region;
    if (evidence == EVIDENCE_NO_START || !region->line)
        return;
    const GPtrArray *there = functions_at(census->functions, region->file, region->line);
    if (region_is_construct(region))
        g_hash_table_add(census->constructs, line_key(region->file, region->line));
    else if (!there || there->pdata[there->len - 1] != function)
        groups_add(census->functions->by_line, line_key(region->file, region->line), function);
    function->line = function->line ? MIN(function->line, region->line) : region->line;
}

static void place_regions(struct census *census, const GPtrArray *trees, enum evidence evidence)
{
    FOR_EACH (const struct calltree, tree, trees)
        FOR_EACH (const struct region, region, tree->regions)
            if (evidence_of(region) == evidence)
                place_region(census, region, evidence);
}

static void function_destroy(void *data)
{
    struct function *function = data;
    g_free(function->base);
    g_free(function->stem);
    g_free(function->short_name);
    g_free(function);
}

struct functions *functions_create(const GPtrArray *trees)
{
    struct functions *functions = g_new(struct functions, 1);
    *functions = (struct functions){g_ptr_array_new_with_free_func(function_destroy),
                                    g_hash_table_new(NULL, NULL), groups_create()};
    g_autoptr(GHashTable) by_symbol = groups_create();
    g_autoptr(GHashTable) by_file = groups_create();
    g_autoptr(GHashTable) constructs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) bodies = groups_create();
    struct census census = {functions, by_symbol, by_file, constructs, bodies};
    place_regions(&census, trees, EVIDENCE_DEFINITION);
    list_bodies(&census);
    place_regions(&census, trees, EVIDENCE_PARTIAL_NAME);
    place_regions(&census, trees, EVIDENCE_NO_START);
    FOR_EACH (const struct calltree, tree, trees)
        FOR_EACH (const struct node, node, tree->nodes)
            function_of(functions, node->region)->is_entered = true;
    return functions;
}

void functions_destroy(struct functions *functions)
{
    g_ptr_array_unref(functions->list);
    g_hash_table_unref(functions->by_region);
    g_hash_table_unref(functions->by_line);
    g_free(functions);
}
