#include "analyzer/names/constructs.h"

#include "analyzer/names/stems.h"
#include "analyzer/run/groups.h"

/* From "!$omp parallel @solver.c:18". */
static char *directive_of(const struct region *region)
{
    if (region->traits & TRAIT_OUTLINED)
        return g_strdup("code");
    const char *start = region->name + strlen("!$omp ");
    return g_strchomp(g_strndup(start, strcspn(start, "@")));
}

static char *kind_text(const char *directive)
{
    static const char *const words[][2] = {
        {"parallel", "parallel region"},
        {"for", "OpenMP loop"},
        {"do", "OpenMP loop"},
        {"implicit barrier", "implicit barrier"},
        {"critical", "critical section"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(words); index++)
        if (g_str_equal(directive, words[index][0]))
            return g_strdup(words[index][1]);
    return g_strconcat("OpenMP ", directive, NULL);
}

/* A task runs wherever a thread has time, and a body is called by the OpenMP library. */
static bool runs_elsewhere(const struct region *region)
{
    return region->traits & TRAIT_OUTLINED || g_str_has_prefix(region->name, "!$omp task @") ||
           g_str_has_prefix(region->name, "!$omp untied task");
}

/* The last function that starts before the construct, in its file. */
static const struct function *function_before(GHashTable *by_file, const struct function *construct)
{
    const GPtrArray *functions = g_hash_table_lookup(by_file, construct->file);
    const struct function *last = NULL;
    FOR_EACH (const struct function, function, functions)
        if (function->line <= construct->line && (!last || function->line > last->line))
            last = function;
    return last;
}

/* As everywhere, a function that was inlined or filtered counts as its caller. */
static const struct function *function_above(const struct functions *functions, GHashTable *by_file,
                                             const struct node *node)
{
    const struct function *construct = function_of(functions, node->region);
    const struct function *written_in = NULL;
    for (; node->parent; node = node->parent) {
        const struct function *function = function_of(functions, node->region);
        if (!written_in && runs_elsewhere(node->region) &&
            !(written_in = function_before(by_file, construct)))
            return NULL;
        if (node->region->type == TYPE_USER && !region_is_construct(node->region) &&
            *node->region->name != '(' && (!written_in || function == written_in))
            return function;
    }
    return NULL;
}

/* A template's instances share their constructs. Other functions that do are not named. */
static const char *common_stem(const GPtrArray *owners, const char **short_name)
{
    const struct function *first = owners->pdata[0];
    bool is_alone = true;
    FOR_EACH (const struct function, owner, owners) {
        is_alone &= owner == first;
        if (!g_str_equal(owner->base, first->base))
            return NULL;
    }
    *short_name = is_alone ? first->short_name : first->base;
    return is_alone ? first->stem : first->base;
}

/* The name of a function that was inlined everywhere, and so is no region. */
static const char *stem_alone(const char *symbol, const char *file)
{
    struct region model = {.traits = TRAIT_INLINED,
                           .name = (char *)symbol,
                           .linkage = (char *)symbol,
                           .file = (char *)file};
    g_autofree char *stem = stem_without_namesakes(&model);
    return label_keep(stem);
}

/* A trace may give a construct the linkage "!$omp parallel in SYMBOL". */
static const char *declared_owner(GHashTable *by_file, struct function *construct)
{
    const char *mark = strstr(construct->model->linkage, " in ");
    if (!mark || strchr(construct->model->linkage, '@'))
        return NULL;
    const char *symbol = mark + strlen(" in ");
    const GPtrArray *functions = g_hash_table_lookup(by_file, construct->file);
    FOR_EACH (const struct function, function, functions)
        if (function->is_entered && g_str_equal(function->model->linkage, symbol)) {
            construct->owner = function->short_name;
            return function->stem;
        }
    return construct->owner = stem_alone(symbol, construct->file);
}

static const char *inferred_owner(const struct functions *functions, struct function *construct,
                                  const GPtrArray *callers)
{
    /* GCC's body of the construct starts on its line, and keeps the name of an inlined function. */
    const GPtrArray *there = functions_at(functions, construct->file, construct->line);
    if (there && there->len == 1 && ((const struct function *)there->pdata[0])->is_entered)
        return common_stem(there, &construct->owner);
    const char *stem = callers ? common_stem(callers, &construct->owner) : NULL;
    /* A caller that starts further down has the construct's time, but does not hold its code. */
    const struct function *caller = stem ? callers->pdata[0] : NULL;
    return caller && caller->line > construct->line && g_str_equal(caller->file, construct->file)
               ? NULL
               : stem;
}

static void name_construct(struct function *construct, const char *owner)
{
    g_autofree char *directive = directive_of(construct->model);
    g_autofree char *kind = kind_text(directive);
    construct->stem = owner ? g_strdup_printf("%s in %s", kind, owner) : g_strdup(kind);
    construct->shows_line = !owner;

    /* Some traces have the place in the name alone. */
    const char *place = strchr(construct->model->name, '@');
    if (place && !*construct->file &&
        (!owner || g_regex_match_simple(":\\d+$", place, G_REGEX_RAW, 0))) {
        g_autofree char *stem = construct->stem;
        construct->stem = g_strdup_printf("%s (%s)", stem, place + 1);
    }
}

void constructs_name(struct functions *functions, const GPtrArray *trees)
{
    g_autoptr(GHashTable) by_file = groups_create();
    FOR_EACH (const struct function, function, functions->list)
        if (function->line && !region_is_construct(function->model))
            groups_add(by_file, g_strdup(function->file), function);
    g_autoptr(GHashTable) owners =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (const struct calltree, tree, trees)
        FOR_EACH (const struct node, node, tree->nodes) {
            /* In the samples, the OpenMP library stands between a construct and its function. */
            bool tells = tree == trees->pdata[0] ? region_is_construct(node->region)
                                                 : node->region->traits & TRAIT_OUTLINED;
            const struct function *owner = tells ? function_above(functions, by_file, node) : NULL;
            if (!owner)
                continue;
            struct function *construct = function_of(functions, node->region);
            if (!g_hash_table_contains(owners, construct))
                g_hash_table_insert(owners, construct, g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(owners, construct), (void *)owner);
        }
    FOR_EACH (struct function, function, functions->list)
        if (function->is_entered && region_is_construct(function->model)) {
            const GPtrArray *callers = g_hash_table_lookup(owners, function);
            const char *owner = declared_owner(by_file, function);
            name_construct(function, owner ? owner : inferred_owner(functions, function, callers));
        }
}
