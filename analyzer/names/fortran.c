#include "analyzer/names/fortran.h"

#include "analyzer/run/groups.h"
#include "filters/fortran_names.h"

#define NAME_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$"

/* No name has a space, so this key is free. */
#define PROGRAM_KEY " program"

enum { MOST_BYTES_READ = 64 << 20 };

struct declaration {
    uint32_t line;
    char name[];
};

struct spellings {
    struct source_search *sources;
    GHashTable *files; /* by path: groups of declarations, by their names in lower case */
    GPtrArray *declarations;
    size_t bytes_read;
};

static bool is_main_symbol(const char *name)
{
    return g_str_equal(name, "MAIN__") || g_str_equal(name, "MAIN_") ||
           g_str_equal(name, "_QQmain");
}

/* "solve_", or Intel's "grid_mp_solve_". */
static bool is_external_symbol(const char *name)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_");
    return g_ascii_islower(*name) && !name[length] && name[length - 1] == '_' &&
           name[length - 2] != '_';
}

bool region_is_fortran(const struct region *region)
{
    if (region->type != TYPE_USER)
        return false;
    g_autofree char *demangled = fortran_demangle(region->linkage);
    if (demangled || is_main_symbol(region->linkage) || is_main_symbol(region->name))
        return true;
    if (g_str_has_prefix(region->linkage, region->name) &&
        g_str_equal(region->linkage + strlen(region->name), "_"))
        return true;
    return *region->file ? source_language(region->file) == LANGUAGE_FORTRAN &&
                               g_ascii_isalpha(*region->name) &&
                               !region->name[strspn(region->name, NAME_BYTES)]
                         : is_external_symbol(region->name);
}

char *fortran_name(const struct region *region)
{
    const char *name = region->name;
    char *demangled = fortran_demangle(region->linkage);
    if (demangled)
        return demangled;
    if (is_main_symbol(name))
        return NULL;
    /* A name that differs from the symbol is the author's, and may end in an underscore. */
    bool is_symbol = !*region->linkage || g_str_equal(name, region->linkage);
    if (!is_symbol || !is_external_symbol(name))
        return g_strdup(name);
    g_autofree char *bare = g_strndup(name, strlen(name) - 1);
    g_auto(GStrv) parts = g_strsplit(bare, "_mp_", 2);
    return g_strjoinv("::", parts);
}

struct spellings *spellings_create(struct source_search *sources)
{
    struct spellings *spellings = g_new(struct spellings, 1);
    *spellings = (struct spellings){
        sources,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref),
        g_ptr_array_new_with_free_func(g_free)};
    return spellings;
}

void spellings_destroy(struct spellings *spellings)
{
    g_hash_table_unref(spellings->files);
    g_ptr_array_unref(spellings->declarations);
    g_free(spellings);
}

static bool is_word(const char *at, size_t length, const char *word)
{
    return length == strlen(word) && g_ascii_strncasecmp(at, word, length) == 0;
}

static void read_statement(struct spellings *spellings, GHashTable *names, const char *text,
                           uint32_t line)
{
    if (*text == '*' || (g_ascii_tolower(*text) == 'c' && !g_ascii_isalpha(text[1])))
        return;
    bool follows_keyword = false;
    bool follows_program = false;
    for (const char *at = text; *at && !strchr("!'\"", *at);) {
        size_t length = strspn(at, NAME_BYTES);
        if (is_word(at, length, "end"))
            return;
        if (length && follows_keyword) {
            struct declaration *declaration = g_malloc0(sizeof *declaration + length + 1);
            declaration->line = line;
            memcpy(declaration->name, at, length);
            g_ptr_array_add(spellings->declarations, declaration);
            groups_add(names, g_ascii_strdown(declaration->name, -1), declaration);
            if (follows_program)
                groups_add(names, g_strdup(PROGRAM_KEY), declaration);
        }
        if (!g_ascii_isspace(*at)) {
            follows_program = is_word(at, length, "program");
            follows_keyword = follows_program || is_word(at, length, "subroutine") ||
                              is_word(at, length, "function") || is_word(at, length, "module") ||
                              is_word(at, length, "procedure") || is_word(at, length, "entry");
        }
        at += MAX(length, 1);
    }
}

static GHashTable *names_in(struct spellings *spellings, const char *file)
{
    GHashTable *names = g_hash_table_lookup(spellings->files, file);
    if (names)
        return names;
    names = groups_create();
    g_hash_table_insert(spellings->files, g_strdup(file), names);
    if (spellings->bytes_read > MOST_BYTES_READ || source_language(file) != LANGUAGE_FORTRAN)
        return names;
    g_autoptr(SourceFile) source = source_file_find(spellings->sources, file);
    for (uint32_t line = 1; line <= source->line_count; line++) {
        read_statement(spellings, names, source->lines[line - 1], line);
        spellings->bytes_read += strlen(source->lines[line - 1]) + 1;
    }
    return names;
}

static uint32_t distance(const struct declaration *declaration, uint32_t line)
{
    return MAX(declaration->line, line) - MIN(declaration->line, line);
}

void spellings_apply(struct spellings *spellings, const char *file, uint32_t line, char *name)
{
    GHashTable *names = names_in(spellings, file);
    for (size_t length; *name; name += MAX(length, 1)) {
        length = strspn(name, NAME_BYTES);
        g_autofree char *key = g_ascii_strdown(name, (gssize)length);
        const GPtrArray *declarations = g_hash_table_lookup(names, key);
        const struct declaration *nearest = NULL;
        FOR_EACH (const struct declaration, declaration, declarations)
            if (!nearest || distance(declaration, line) < distance(nearest, line))
                nearest = declaration;
        if (nearest)
            memcpy(name, nearest->name, length);
    }
}

const char *spellings_program(struct spellings *spellings, const char *file)
{
    const GPtrArray *programs = g_hash_table_lookup(names_in(spellings, file), PROGRAM_KEY);
    return programs && programs->len == 1 ? ((struct declaration *)programs->pdata[0])->name : NULL;
}
