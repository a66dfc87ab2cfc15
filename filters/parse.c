#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "filters/filter.h"
#include "filters/rule_index.h"

enum keyword {
    FILES_BEGIN,
    REGIONS_BEGIN,
    FILES_END,
    REGIONS_END,
    EXCLUDE,
    INCLUDE,
    MANGLED,
    DEMANGLED,
    NO_KEYWORD
};

static const char *const keywords[NO_KEYWORD] = {"SCOREP_FILE_NAMES_BEGIN",
                                                 "SCOREP_REGION_NAMES_BEGIN",
                                                 "SCOREP_FILE_NAMES_END",
                                                 "SCOREP_REGION_NAMES_END",
                                                 "EXCLUDE",
                                                 "INCLUDE",
                                                 "MANGLED",
                                                 "DEMANGLED"};

struct parser {
    const char *next;
    const char *end;
    unsigned line;
    unsigned word_line;
    GString *word;
    struct filter *filter;
    struct rule_list *block; /* NULL between blocks */
    bool in_rule;
    struct filter_rule rule;
};

/* Takes a character. Any kind of line end comes out as one '\n'. */
static char take(struct parser *parser)
{
    char character = *parser->next++;
    if (character == '\r') {
        parser->next += parser->next < parser->end && *parser->next == '\n';
        character = '\n';
    }
    parser->line += character == '\n';
    return character;
}

static bool read_word(struct parser *parser)
{
    g_string_truncate(parser->word, 0);
    while (parser->next < parser->end) {
        if (!parser->word->len)
            parser->word_line = parser->line;
        char character = take(parser);
        if (character == '#')
            while (character != '\n' && parser->next < parser->end)
                character = take(parser);
        else if (character == '\\' && parser->next < parser->end)
            g_string_append_c(g_string_append_c(parser->word, '\\'), take(parser));
        else if (!g_ascii_isspace(character) && character != '\v')
            g_string_append_c(parser->word, character);
        else
            character = '\n';
        if (character == '\n' && parser->word->len)
            break;
    }
    return parser->word->len > 0;
}

static enum keyword find_keyword(const char *word, int (*compare)(const char *, const char *))
{
    enum keyword keyword = 0;
    while (keyword < NO_KEYWORD && compare(word, keywords[keyword]) != 0)
        keyword++;
    return keyword;
}

static bool fail(const struct parser *parser, const char *expected, GError **error)
{
    g_autofree char *start = g_strndup(parser->word->str, 60);
    g_autofree char *shown = g_strescape(start, "\\");
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%u: expected %s, found \"%s\"",
                parser->filter->origin, parser->word_line, expected, shown);
    return false;
}

static void add_pattern(struct parser *parser)
{
    enum keyword lookalike = find_keyword(parser->word->str, g_ascii_strcasecmp);
    if (lookalike != NO_KEYWORD)
        g_ptr_array_add(parser->filter->warnings,
                        g_strdup_printf("%s:%u: \"%s\" is taken as a name; the keyword is %s",
                                        parser->filter->origin, parser->word_line,
                                        parser->word->str, keywords[lookalike]));
    parser->rule.pattern = g_strdup(parser->word->str);
    parser->rule.line = parser->word_line;
    g_array_append_val(parser->block->rules, parser->rule);
}

static bool use_word(struct parser *parser, GError **error)
{
    /* Where a pattern may stand, only capitals make a keyword. */
    enum keyword keyword =
        find_keyword(parser->word->str, parser->in_rule ? strcmp : g_ascii_strcasecmp);
    struct filter *filter = parser->filter;
    if (!parser->block) {
        if (keyword != FILES_BEGIN && keyword != REGIONS_BEGIN)
            return fail(parser, "SCOREP_REGION_NAMES_BEGIN or SCOREP_FILE_NAMES_BEGIN", error);
        parser->block = keyword == FILES_BEGIN ? &filter->files : &filter->regions;
        return true;
    }
    bool in_files = parser->block == &filter->files;
    enum keyword block_end = in_files ? FILES_END : REGIONS_END;
    if (keyword == block_end) {
        parser->block = NULL;
        parser->in_rule = false;
    } else if (keyword == EXCLUDE || keyword == INCLUDE) {
        parser->rule = (struct filter_rule){.excludes = keyword == EXCLUDE};
        parser->in_rule = true;
    } else if (keyword < EXCLUDE) {
        return fail(parser, keywords[block_end], error);
    } else if (!parser->in_rule) {
        return fail(parser, "EXCLUDE or INCLUDE", error);
    } else if (keyword == NO_KEYWORD) {
        add_pattern(parser);
    } else if (in_files) {
        return fail(parser, "a file pattern", error);
    } else {
        parser->rule.is_mangled = keyword == MANGLED;
    }
    return true;
}

static void clear_rule(void *rule)
{
    g_free(((struct filter_rule *)rule)->pattern);
}

static GArray *rules_create(void)
{
    GArray *rules = g_array_new(false, false, sizeof(struct filter_rule));
    g_array_set_clear_func(rules, clear_rule);
    return rules;
}

struct filter *filter_parse(const char *text, size_t size, const char *origin, GError **error)
{
    if (size && memchr(text, '\0', size)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s:1: expected plain text, found binary data or UTF-16; save it as UTF-8",
                    origin);
        return NULL;
    }
    g_autoptr(Filter) filter = g_new0(struct filter, 1);
    filter->origin = g_strdup(origin);
    filter->files.rules = rules_create();
    filter->regions.rules = rules_create();
    filter->warnings = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(GString) word = g_string_new("");
    text = size ? text : "";
    struct parser parser = {text, text + size, .line = 1, .word = word, .filter = filter};
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        parser.next += 3;
    while (read_word(&parser))
        if (!use_word(&parser, error))
            return NULL;
    filter->files.index = rule_index_create(filter->files.rules);
    filter->regions.index = rule_index_create(filter->regions.rules);
    return g_steal_pointer(&filter);
}

GBytes *filter_read(const char *path, GError **error)
{
    FILE *stream = fopen(path, "re");
    g_autoptr(GByteArray) text = g_byte_array_new();
    guint8 piece[BUFSIZ];
    for (size_t size;
         stream && text->len <= FILTER_MAX_BYTES && (size = fread(piece, 1, sizeof piece, stream));)
        g_byte_array_append(text, piece, size);
    int cause = !stream || ferror(stream) ? errno : 0;
    if (stream)
        fclose(stream);
    if (!cause && text->len <= FILTER_MAX_BYTES)
        return g_bytes_new(text->data, text->len);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot read the filter %s: %s", path,
                cause ? g_strerror(cause) : "it is larger than the limit of 16 MB");
    return NULL;
}

struct filter *filter_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = filter_read(path, error);
    return bytes ? filter_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), path, error)
                 : NULL;
}

void filter_destroy(struct filter *filter)
{
    rule_index_destroy(filter->files.index);
    rule_index_destroy(filter->regions.index);
    g_array_unref(filter->files.rules);
    g_array_unref(filter->regions.rules);
    g_ptr_array_unref(filter->warnings);
    g_free(filter->origin);
    g_free(filter);
}

char *filter_escape(const char *name)
{
    GString *word = g_string_new(find_keyword(name, g_ascii_strcasecmp) == NO_KEYWORD ? "" : "\\");
    for (; *name; name++) {
        /* The parser reads a carriage return as a newline, so only a wildcard matches one. */
        if (*name != '\r' && (strchr("\\*?[]#\v", *name) || g_ascii_isspace(*name)))
            g_string_append_c(word, '\\');
        g_string_append_c(word, *name == '\r' ? '?' : *name);
    }
    return g_string_free(word, false);
}
