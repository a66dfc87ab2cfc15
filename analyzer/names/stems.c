#include "analyzer/names/stems.h"

#include "analyzer/names/namesakes.h"
#include "analyzer/names/python.h"
#include "analyzer/names/signature.h"
#include "analyzer/run/groups.h"

enum { MOST_CHARACTERS = 120, HEAD_CHARACTERS = 60, TAIL_CHARACTERS = 40 };

struct candidate {
    struct function *function;
    struct wording wording; /* without a signature if the name cannot be read */
    char *terse;
};

static char *procedure_name(const struct function *function, struct spellings *spellings)
{
    char *name = fortran_name(function->model);
    const char *program = name ? NULL : spellings_program(spellings, function->file);
    return name ? name : program ? g_ascii_strdown(program, -1) : g_strdup("main program");
}

static void read_name(struct candidate *candidate, struct spellings *spellings)
{
    struct function *function = candidate->function;
    const struct region *model = function->model;
    if (source_language(model->file) == LANGUAGE_PYTHON) {
        function->base = python_name(model->name, &function->shows_line);
        return;
    }
    char *signature = model->type != TYPE_USER   ? NULL
                      : region_is_fortran(model) ? procedure_name(function, spellings)
                                                 : signature_of(model);
    g_autoptr(GArray) name = signature ? syntax_read_function(signature) : NULL;
    if (name && g_array_index(name, struct component, 0).word.start == signature)
        wording_init(&candidate->wording, signature);
    else
        function->base = signature ? signature : g_strdup(model->name);
}

/* A C function takes part too, so that a namesake in a namespace shows that namespace. */
static void tell_apart(GArray *candidates)
{
    g_autoptr(GHashTable) by_base = groups_create();
    FOR_EACH_IN (struct candidate, candidate, candidates) {
        const struct function *function = candidate->function;
        if (candidate->wording.signature)
            groups_add(by_base,
                       function->shows_line ? g_strdup_printf("%s %s:%u", function->base,
                                                              function->file, function->line)
                                            : g_strdup(function->base),
                       &candidate->wording);
    }
    FOR_EACH_IN (struct candidate, candidate, candidates) {
        char *base = candidate->function->base;
        if (candidate->wording.signature || !g_hash_table_contains(by_base, base))
            continue;
        g_autoptr(GArray) name = syntax_read_name((struct span){base, base + strlen(base)});
        if (name && name->len == 1 && !*last_component(name)->word.end) {
            wording_init(&candidate->wording, g_strdup(base));
            groups_add(by_base, g_strdup(base), &candidate->wording);
        }
    }
    g_autoptr(GPtrArray) groups = groups_list(by_base);
    FOR_EACH (const GPtrArray, group, groups)
        namesakes_tell_apart(group);
}

static char *terse_text(const struct candidate *candidate)
{
    char *text = candidate->wording.signature ? wording_terse_text(&candidate->wording)
                                              : g_strdup(candidate->function->stem);
    long length = g_utf8_strlen(text, -1);
    if (length <= MOST_CHARACTERS)
        return text;
    g_autofree char *whole = text;
    g_autofree char *head = g_utf8_substring(whole, 0, HEAD_CHARACTERS);
    return g_strconcat(head, "...", g_utf8_offset_to_pointer(whole, length - TAIL_CHARACTERS),
                       NULL);
}

/* A long stem loses its middle only if no other stem then reads the same. */
static void shorten(GArray *candidates)
{
    g_autoptr(GHashTable) by_terse = groups_create();
    FOR_EACH_IN (struct candidate, candidate, candidates) {
        candidate->terse = terse_text(candidate);
        groups_add(by_terse, g_strdup(candidate->terse), candidate);
    }
    g_autoptr(GPtrArray) groups = groups_list(by_terse);
    FOR_EACH (const GPtrArray, group, groups) {
        const struct candidate *first = group->pdata[0];
        bool are_alike = true;
        FOR_EACH (const struct candidate, candidate, group)
            are_alike &= g_str_equal(candidate->function->stem, first->function->stem);
        FOR_EACH (struct candidate, candidate, group)
            if (are_alike) {
                g_free(candidate->function->stem);
                candidate->function->stem = g_steal_pointer(&candidate->terse);
            }
    }
}

static void candidate_clear(void *data)
{
    struct candidate *candidate = data;
    wording_deinit(&candidate->wording);
    g_free(candidate->terse);
}

void stems_choose(const GPtrArray *functions, struct spellings *spellings)
{
    g_autoptr(GArray) candidates = LIST_OF(candidate);
    g_array_set_clear_func(candidates, candidate_clear);
    FOR_EACH (struct function, function, functions)
        g_array_append_vals(candidates, &(struct candidate){function}, 1);
    g_autoptr(GHashTable) classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_IN (struct candidate, candidate, candidates) {
        read_name(candidate, spellings);
        if (candidate->wording.signature && !region_is_fortran(candidate->function->model))
            wording_note_class(&candidate->wording, classes);
    }
    FOR_EACH_IN (struct candidate, candidate, candidates) {
        struct function *function = candidate->function;
        if (!candidate->wording.signature)
            continue;
        wording_keep_class(&candidate->wording, classes);
        function->base = wording_text(&candidate->wording, NULL);
        function->shows_line = function->line && wording_is_lambda(&candidate->wording);
    }
    tell_apart(candidates);
    FOR_EACH_IN (struct candidate, candidate, candidates)
        candidate->function->stem = candidate->wording.signature
                                        ? wording_text(&candidate->wording, NULL)
                                        : g_strdup(candidate->function->base);
    shorten(candidates);
}

char *stem_without_namesakes(const struct region *model)
{
    struct function function = {model, model->file};
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_ptr_array_add(functions, &function);
    g_autoptr(SourceSearch) sources = source_search_create();
    g_autoptr(Spellings) spellings = spellings_create(sources);
    stems_choose(functions, spellings);
    g_free(function.base);
    return function.stem;
}
