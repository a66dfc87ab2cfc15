#include "analyzer/run/source_files.h"

#include <dirent.h>
#include <sys/stat.h>

#include "analyzer/run/groups.h"
#include "runtime/support/errors.h"

enum { MOST_FILE_BYTES = 8 << 20, MOST_ENTRIES = 200000 };

struct prefix_map {
    char *from; /* without a slash at its end */
    char *to;
};

struct source_search {
    GPtrArray *folders;
    GArray *maps;
    GStringChunk *paths;
    GHashTable *expected; /* these two: groups of paths, by their last parts */
    GHashTable *listed;   /* NULL until the folders are looked through */
    GHashTable *told;     /* the set of the expected paths */
    bool is_cut;
};

static bool has_suffix(const char *path, const char *const *suffixes)
{
    const char *dot = strrchr(path, '.');
    while (dot && *suffixes && g_ascii_strcasecmp(dot + 1, *suffixes) != 0)
        suffixes++;
    return dot && *suffixes;
}

bool source_is_unit(const char *path)
{
    return has_suffix(path, (const char *const[]){"c", "cc", "cpp", "cxx", "c++", "cu", NULL});
}

enum language source_language(const char *path)
{
    static const char *const headers[] = {"h",   "hh",  "hpp", "hxx", "tcc",
                                          "inc", "inl", "cuh", NULL};
    static const char *const fortran[] = {"f",   "for", "ftn", "f77", "f90", "f95",
                                          "f03", "f08", "fpp", "cuf", NULL};
    static const char *const python[] = {"py", "pyx", NULL};
    return source_is_unit(path) || has_suffix(path, headers) ? LANGUAGE_C_FAMILY
           : has_suffix(path, fortran)                       ? LANGUAGE_FORTRAN
           : has_suffix(path, python)                        ? LANGUAGE_PYTHON
                                                             : LANGUAGE_NONE;
}

struct source_search *source_search_create(void)
{
    struct source_search *search = g_new(struct source_search, 1);
    *search =
        (struct source_search){g_ptr_array_new(), LIST_OF(prefix_map), g_string_chunk_new(4096),
                               groups_create(), .told = g_hash_table_new(g_str_hash, g_str_equal)};
    return search;
}

void source_search_destroy(struct source_search *search)
{
    g_ptr_array_unref(search->folders);
    g_array_unref(search->maps);
    g_string_chunk_free(search->paths);
    g_hash_table_unref(search->expected);
    g_clear_pointer(&search->listed, g_hash_table_unref);
    g_hash_table_unref(search->told);
    g_free(search);
}

/* NULL unless it is a folder. A shell leaves the tilde of OLD=~/src as it is. */
static char *keep_folder(struct source_search *search, const char *folder, GError **error)
{
    g_autofree char *path = g_str_has_prefix(folder, "~/")
                                ? g_build_filename(g_get_home_dir(), folder + 2, NULL)
                                : g_strdup(folder);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        fail(error, "\"%s\" is not a directory", folder);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_string_chunk_insert(search->paths, absolute);
}

bool source_search_add_folder(struct source_search *search, const char *folder, GError **error)
{
    char *kept = keep_folder(search, folder, error);
    if (kept)
        g_ptr_array_add(search->folders, kept);
    return kept != NULL;
}

bool source_search_add_map(struct source_search *search, const char *text, GError **error)
{
    /* Either path may hold the sign too. */
    const char *sign = strrchr(text, '=');
    for (const char *at = strchr(text, '='); at && at < sign; at = strchr(at + 1, '='))
        if (g_file_test(at + 1, G_FILE_TEST_IS_DIR))
            sign = at;
    if (!sign || sign == text || !sign[1])
        return fail(error, "\"%s\" is not OLD=NEW, such as /tmp/build=/home/me/app", text);
    struct prefix_map map = {g_string_chunk_insert_len(search->paths, text, sign - text),
                             keep_folder(search, sign + 1, error)};
    for (size_t length = strlen(map.from); length && map.from[length - 1] == '/';)
        map.from[--length] = '\0';
    if (map.to)
        g_array_append_val(search->maps, map);
    return map.to != NULL;
}

static void add_variable(struct source_search *search, const char *variable,
                         bool (*add)(struct source_search *, const char *, GError **),
                         GError **first_error)
{
    const char *value = g_getenv(variable);
    g_auto(GStrv) entries = g_strsplit(value ? value : "", ":", -1);
    for (char **entry = entries; *entry; entry++) {
        GError **error = *first_error ? NULL : first_error;
        if (**entry && !add(search, *entry, error))
            g_prefix_error(error, "%s: ", variable);
    }
}

bool source_search_add_variables(struct source_search *search, GError **error)
{
    GError *first = NULL;
    add_variable(search, SOURCE_PATH_VARIABLE, source_search_add_folder, &first);
    add_variable(search, SOURCE_MAP_VARIABLE, source_search_add_map, &first);
    if (!first)
        return true;
    g_propagate_error(error, first);
    return false;
}

void source_search_expect(struct source_search *search, const char *recorded)
{
    if (!search->folders->len || g_hash_table_contains(search->told, recorded))
        return;
    char *kept = g_string_chunk_insert(search->paths, recorded);
    g_hash_table_add(search->told, kept);
    groups_add(search->expected, g_path_get_basename(kept), kept);
}

bool source_search_is_cut(const struct source_search *search)
{
    return search->is_cut;
}

static bool is_folder(const char *path, const struct dirent *entry)
{
    struct stat status;
    return entry->d_type == DT_DIR ||
           (entry->d_type == DT_UNKNOWN && lstat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* Breadth first, so that the bound cuts what lies deepest. Links to folders are not followed. */
static void list_folders(struct source_search *search)
{
    search->listed = groups_create();
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const char, folder, search->folders)
        g_ptr_array_add(pending, g_strdup(folder));
    unsigned count = 0;
    for (unsigned index = 0; index < pending->len && !search->is_cut; index++) {
        DIR *folder = opendir(pending->pdata[index]);
        for (const struct dirent *entry; folder && !search->is_cut && (entry = readdir(folder));) {
            search->is_cut = ++count > MOST_ENTRIES;
            if (*entry->d_name == '.')
                continue;
            g_autofree char *path = g_build_filename(pending->pdata[index], entry->d_name, NULL);
            if (is_folder(path, entry))
                g_ptr_array_add(pending, g_steal_pointer(&path));
            else if (source_language(path))
                groups_add(search->listed, g_strdup(entry->d_name),
                           g_string_chunk_insert(search->paths, path));
        }
        if (folder)
            closedir(folder);
    }
}

static bool is_readable(const char *path, struct stat *status)
{
    return source_language(path) && stat(path, status) == 0 && S_ISREG(status->st_mode) &&
           status->st_size <= MOST_FILE_BYTES;
}

static char *read_text(const char *path, struct stat *status)
{
    g_autofree char *bytes = NULL;
    if (!is_readable(path, status) || !g_file_get_contents(path, &bytes, NULL, NULL) || !*bytes)
        return NULL;
    return g_utf8_make_valid(bytes + (g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0), -1);
}

static bool read_into(struct source_file *file, const char *path)
{
    struct stat status;
    g_autofree char *text = path ? read_text(path, &status) : NULL;
    if (!text)
        return false;
    GPtrArray *lines = g_ptr_array_new();
    for (const char *at = text, *end; *at; at = end + (*end != '\0')) {
        end = strchrnul(at, '\n');
        g_ptr_array_add(lines, g_strchomp(g_strndup(at, end - at)));
    }
    *file = (struct source_file){g_strdup(path), .line_count = lines->len,
                                 .changed_unix_seconds = status.st_mtime};
    g_ptr_array_add(lines, NULL);
    file->lines = (char **)g_ptr_array_free(lines, false);
    return true;
}

/* By the longest prefix that leads to a file. */
static char *find_mapped(const struct source_search *search, const char *recorded)
{
    char *best = NULL;
    size_t longest = 0;
    FOR_EACH_IN (const struct prefix_map, map, search->maps) {
        size_t length = strlen(map->from);
        if (strncmp(recorded, map->from, length) != 0 || recorded[length] != '/' ||
            (best && length <= longest))
            continue;
        g_autofree char *path = g_build_filename(map->to, recorded + length, NULL);
        struct stat status;
        if (is_readable(path, &status)) {
            g_free(best);
            best = g_steal_pointer(&path);
            longest = length;
        }
    }
    return best;
}

/* How many parts the two paths have in common at their ends. */
static unsigned common_parts(const char *first, const char *second)
{
    const char *one = first + strlen(first);
    const char *other = second + strlen(second);
    unsigned count = 0;
    for (; one > first && other > second && one[-1] == other[-1]; one--, other--)
        count += one[-1] == '/';
    bool ends_at_part = (one == first || one[-1] == '/') && (other == second || other[-1] == '/');
    return count + (ends_at_part && *one != '/');
}

static bool fits_another_better(const struct source_search *search, const char *name,
                                const char *path, unsigned parts)
{
    const GPtrArray *others = g_hash_table_lookup(search->expected, name);
    FOR_EACH (const char, other, others)
        if (common_parts(other, path) > parts)
            return true;
    return false;
}

static bool have_same_text(const char *first, const char *second)
{
    struct stat status;
    g_autofree char *one = read_text(first, &status);
    g_autofree char *other = read_text(second, &status);
    return g_strcmp0(one, other) == 0;
}

/* The ends of the path are tried directly too, since the list may be cut, and follows no link. */
static GPtrArray *list_namesakes(struct source_search *search, const char *recorded,
                                 const char *name)
{
    if (!search->listed)
        list_folders(search);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const char, folder, search->folders)
        for (const char *end = recorded; end; end = strchr(end + 1, '/'))
            if (!strstr(end, "../"))
                g_ptr_array_add(paths, g_build_filename(folder, end, NULL));
    const GPtrArray *listed = g_hash_table_lookup(search->listed, name);
    FOR_EACH (const char, path, listed)
        g_ptr_array_add(paths, g_strdup(path));
    return paths;
}

static void find_in_folders(struct source_search *search, const char *recorded,
                            struct source_file *file)
{
    g_autofree char *name = g_path_get_basename(recorded);
    g_autoptr(GPtrArray) namesakes = list_namesakes(search, recorded, name);
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    unsigned most = 0;
    FOR_EACH (char, path, namesakes) {
        unsigned parts = common_parts(recorded, path);
        struct stat status;
        if (parts < most || !is_readable(path, &status) ||
            fits_another_better(search, name, path, parts))
            continue;
        if (parts > most)
            g_ptr_array_set_size(best, 0);
        most = parts;
        g_ptr_array_add(best, path);
    }
    FOR_EACH (const char, path, best)
        if (!g_str_equal(path, best->pdata[0]) && !have_same_text(path, best->pdata[0])) {
            file->rivals = g_strdup_printf("%s and %s", (char *)best->pdata[0], path);
            return;
        }
    file->is_guessed = best->len && read_into(file, best->pdata[0]);
}

struct source_file *source_file_find(struct source_search *search, const char *recorded)
{
    struct source_file *file = g_new0(struct source_file, 1);
    g_autofree char *mapped = find_mapped(search, recorded);
    if (!read_into(file, mapped) && !read_into(file, recorded) && search->folders->len &&
        source_language(recorded))
        find_in_folders(search, recorded, file);
    return file;
}

void source_file_destroy(struct source_file *file)
{
    g_free(file->path);
    g_free(file->rivals);
    g_strfreev(file->lines);
    g_free(file);
}
