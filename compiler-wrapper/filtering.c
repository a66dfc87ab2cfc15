#include "compiler-wrapper/filtering.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

#include "runtime/format/verdicts.h"

/* The kernel limits the length of one argument. Past this, the runtime does the rest. */
enum { MAX_LIST_BYTES = 32 << 10 };

/* The index after the last INCLUDE: no rule from there on can be overruled. */
static size_t first_final_rule(const GArray *rules)
{
    size_t index = rules->len;
    while (index > 0 && g_array_index(rules, struct filter_rule, index - 1).excludes)
        index--;
    return index;
}

static bool is_plain(const char *text)
{
    return *text && !strpbrk(text, "*?[\\, ") && !strstr(text, "./");
}

/* The text of a pattern of the form *text*, or NULL. */
static char *substring_of(const char *pattern)
{
    size_t length = strlen(pattern);
    if (length < 3 || pattern[0] != '*' || pattern[length - 1] != '*')
        return NULL;
    g_autofree char *text = g_strndup(pattern + 1, length - 2);
    return is_plain(text) ? g_steal_pointer(&text) : NULL;
}

void filtering_list_files(const struct filter *filter, GString *list)
{
    const GArray *rules = filter->files.rules;
    for (size_t index = first_final_rule(rules); index < rules->len && list->len < MAX_LIST_BYTES;
         index++) {
        g_autofree char *text =
            substring_of(g_array_index(rules, struct filter_rule, index).pattern);
        if (text)
            g_string_append_printf(list, ",%s", text);
    }
}

static bool takes_only_excluded(struct filter *filter, const struct scan *scan, const char *text)
{
    GHashTableIter names;
    g_hash_table_iter_init(&names, scan->called_names);
    for (char *name; g_hash_table_iter_next(&names, (void **)&name, NULL);)
        if (strstr(name, text) &&
            !filter_excludes(filter, &(struct filter_subject){name, name, NULL, false}))
            return false;
    return true;
}

void filtering_list_functions(struct filter *filter, const struct scan *scan, GString *list)
{
    const GArray *rules = filter->regions.rules;
    size_t first_final = first_final_rule(rules);
    for (size_t index = 0; index < rules->len && list->len < MAX_LIST_BYTES; index++) {
        const struct filter_rule *rule = &g_array_index(rules, struct filter_rule, index);
        g_autofree char *text = substring_of(rule->pattern);
        if (text && index >= first_final && !rule->is_mangled)
            g_string_append_printf(list, ",%s", text);
        else if (rule->excludes && scan->called_names &&
                 g_hash_table_contains(scan->called_names, rule->pattern) &&
                 takes_only_excluded(filter, scan, rule->pattern))
            g_string_append_printf(list, ",%s", rule->pattern);
    }
}

static void append_bytes(GString *source, const char *bytes, size_t size)
{
    g_string_append(source, ".ascii \"");
    for (size_t index = 0; index < size; index++)
        if (g_ascii_isalnum(bytes[index]))
            g_string_append_c(source, bytes[index]);
        else
            g_string_append_printf(source, "\\%03o", (unsigned char)bytes[index]);
    g_string_append(source, "\"\n");
}

static GString *note_source(const char *name, GBytes *text)
{
    GString *source = g_string_new("");
    g_string_printf(source,
                    ".section .note.GNU-stack,\"\",@progbits\n"
                    ".section .note.waitline,\"a\",@note\n"
                    ".balign 4\n.long %zu, 2f - 1f, %d\n.asciz \"%s\"\n.balign 4\n1:\n",
                    sizeof FILTER_NOTE_OWNER, FILTER_NOTE_TYPE, FILTER_NOTE_OWNER);
    append_bytes(source, name, strlen(name) + 1);
    append_bytes(source, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    return g_string_append(source, "2:\n.balign 4\n");
}

char *filtering_make_object(const struct command *command, const char *filter_path, GError **error)
{
    g_autoptr(GBytes) text = filter_read(filter_path, error);
    g_autofree char *folder = text ? g_dir_make_tmp("waitline-XXXXXX", error) : NULL;
    if (!folder)
        return NULL;
    g_autofree char *source_path = g_build_filename(folder, "filter.s", NULL);
    g_autofree char *object_path = g_build_filename(folder, "filter.o", NULL);
    g_autofree char *name = g_path_get_basename(filter_path);
    g_autoptr(GString) source = note_source(name, text);
    g_autoptr(GPtrArray) words = command_driver(command);
    add_words(words, "-c", source_path, "-o", object_path, NULL);
    if (g_file_set_contents_full(source_path, source->str, (gssize)source->len,
                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        g_free(command_output(words));
    /* The linker inherits the descriptor, so nothing is left to clean up after it. */
    int object = open(object_path, O_RDONLY);
    g_remove(source_path);
    g_remove(object_path);
    g_rmdir(folder);
    if (object < 0)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s could not assemble the filter %s",
                    command->words[0], filter_path);
    return object < 0 ? NULL : g_strdup_printf("/proc/self/fd/%d", object);
}
