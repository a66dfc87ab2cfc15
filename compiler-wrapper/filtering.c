#include "compiler-wrapper/filtering.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler-wrapper/binary.h"
#include "runtime/format/verdicts.h"
#include "runtime/support/errors.h"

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

bool filtering_asks_for(const struct filter *filter, const char *name)
{
    const GArray *rules = filter->regions.rules;
    for (size_t index = 0; index < rules->len; index++) {
        const struct filter_rule *rule = &g_array_index(rules, struct filter_rule, index);
        if (!rule->excludes && g_ascii_strcasecmp(rule->pattern, name) == 0)
            return true;
    }
    return false;
}

char *filtering_make_object(const char *filter_path, GError **error)
{
    g_autoptr(GBytes) text = filter_read(filter_path, error);
    if (!text)
        return NULL;
    g_autofree char *name = g_path_get_basename(filter_path);
    g_autoptr(GByteArray) note = g_byte_array_new();
    g_byte_array_append(note, (const uint8_t *)name, strlen(name) + 1);
    g_byte_array_append(note, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    g_autoptr(GBytes) object =
        binary_with_note(FILTER_NOTE_OWNER, FILTER_NOTE_TYPE, note->data, note->len);
    /* The linker inherits the descriptor, so nothing is left to clean up after it. */
    int file = memfd_create("filter.o", 0);
    size_t size;
    const void *bytes = g_bytes_get_data(object, &size);
    if (file >= 0 && write(file, bytes, size) == (ssize_t)size)
        return g_strdup_printf("/proc/self/fd/%d", file);
    fail_system(error, "make an object file of", filter_path);
    return NULL;
}
