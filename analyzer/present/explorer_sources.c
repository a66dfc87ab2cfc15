#include "analyzer/present/explorer_sources.h"

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/sources.h"
#include "runtime/support/rank_lists.h"

enum { MOST_LINES = 160, CONTEXT_LINES = 3, MOST_COLUMNS = 200 };

static unsigned count_of_text(const char *line, const char *text)
{
    unsigned count = 0;
    for (const char *at = line; (at = strstr(at, text)); at += strlen(text))
        count++;
    return count;
}

/* Its first line may be a decorator's. A comment, a bracket or a long string may stand further
 * left. */
static uint32_t end_of_python(char **lines, uint32_t count, uint32_t first)
{
    size_t indent = strspn(lines[first - 1], " \t");
    uint32_t last = first;
    bool is_in_head = lines[first - 1][indent] == '@';
    bool is_in_string = false;
    for (uint32_t line = first + 1; line <= count; line++) {
        const char *text = lines[line - 1] + strspn(lines[line - 1], " \t");
        bool is_outside = (size_t)(text - lines[line - 1]) <= indent && !is_in_string;
        if (!*text || (is_outside && *text == '#'))
            continue;
        if (is_outside && !is_in_head && !strchr(")]}", *text))
            break;
        is_in_head &= !is_outside || strchr("@)", *text);
        is_in_string ^= (count_of_text(text, "\"\"\"") + count_of_text(text, "'''")) % 2;
        last = line;
    }
    return last;
}

/* Without samples, a function is taken to end at the first line that closes it at its own depth. */
static uint32_t guess_end(char **lines, uint32_t count, uint32_t first)
{
    size_t indent = strspn(lines[first - 1], " \t");
    for (uint32_t line = first + 1; line <= count; line++) {
        const char *text = lines[line - 1] + strspn(lines[line - 1], " \t");
        if ((size_t)(text - lines[line - 1]) <= indent &&
            (*text == '}' || g_ascii_strncasecmp(text, "end sub", 7) == 0 ||
             g_ascii_strncasecmp(text, "end fun", 7) == 0 ||
             g_ascii_strncasecmp(text, "end pro", 7) == 0))
            return line;
    }
    return count;
}

/* `sampled` may be NULL, and `marked` 0. */
static json_t *lines_json(const struct region *region, const struct source_file *file,
                          const GArray *sampled, uint32_t marked)
{
    char **lines = file->lines;
    uint32_t count = file->line_count;
    bool is_python = source_language(region->file) == LANGUAGE_PYTHON;
    /* Python names a file's own statements "<module>". */
    bool is_script = is_python && g_str_has_suffix(region->name, "<module>");
    uint32_t first = MIN(region->line, count);
    g_autofree double *seconds = g_new0(double, count + 1);
    uint32_t hottest = first;
    uint32_t last = is_script   ? count
                    : is_python ? end_of_python(lines, count, first)
                                : guess_end(lines, count, first);
    for (unsigned index = 0; sampled && index < sampled->len; index++) {
        const struct sampled_line *line = &g_array_index(sampled, struct sampled_line, index);
        if (line->region != region->id || !line->line || line->line > count ||
            !g_str_equal(line->file, region->file))
            continue;
        seconds[line->line] += line->seconds;
        hottest = seconds[line->line] > seconds[hottest] ? line->line : hottest;
        first = MIN(first, line->line);
        last = MAX(last, MIN(line->line + (is_python ? 0 : CONTEXT_LINES), count));
    }
    if (marked && marked <= count) {
        hottest = marked;
        first = MIN(first, marked);
        last = MAX(last, marked);
    }
    if (hottest > first + MOST_LINES / 2 && last - first >= MOST_LINES)
        first = hottest - MOST_LINES / 2;
    json_t *list = json_array();
    for (uint32_t line = first; line <= last && line < first + MOST_LINES; line++) {
        g_autofree char *text = g_utf8_substring(
            lines[line - 1], 0, MIN(g_utf8_strlen(lines[line - 1], -1), MOST_COLUMNS));
        json_array_append_new(
            list, json_pack("[i o s]", line, json_figure(seconds[line]), g_strchomp(text)));
    }
    return list;
}

static json_t *listing_json(const struct run *run, const struct listing *listing,
                            const GArray *timed, uint32_t marked)
{
    const struct region *region = listing->function;
    const struct source_file *file = listing->file;
    g_autofree char *name = region_short_name(region);
    g_autofree char *path = g_utf8_make_valid(file->path, -1);
    bool is_newer = run->start_unix_seconds && file->changed_unix_seconds > run->start_unix_seconds;
    return json_pack("{ss ss ss ss so sb si so}", "name", name, "fullName", region->name, "file",
                     region->file, "readFrom", path, "seconds", json_figure(listing->seconds),
                     "changed", is_newer, "marked", marked, "lines",
                     lines_json(region, file, timed, marked));
}

json_t *explorer_sources_json(const struct explanation *explanation)
{
    const struct run *run = explanation->analysis->run;
    g_autoptr(GArray) sampled =
        run->samples && run->samples->seconds > 0 ? rank_lines(run->samples) : NULL;
    json_t *list = json_array();
    FOR_EACH_IN (const struct listing, listing, explanation->listings)
        json_array_append_new(list, listing_json(run, listing, sampled, 0));
    return list;
}

static bool has_source(const struct region *region)
{
    return region->type == TYPE_USER && region->line && source_language(region->file);
}

static const struct region *function_of(const struct node *node)
{
    while (node->parent && !has_source(node->region))
        node = node->parent;
    return node->region;
}

/* Adds the lines of the function's MPI calls to `lines`. Returns its own seconds. */
static double time_function(const struct run *run, const struct region *function,
                            const struct ledger *values, const char *ranks, GArray *lines)
{
    g_autofree double *seconds = g_new0(double, run->tree.nodes->len);
    FOR_EACH_PAGE (page, values)
        if (rank_list_has(ranks, page.key))
            FOR_EACH_IN (const struct value, value, page.rows)
                seconds[value->node] += value->metric == METRIC_TIME ? value->amount : 0;
    double own = 0;
    FOR_EACH (const struct node, node, run->tree.nodes) {
        own += node->region == function ? seconds[node->id] : 0;
        if (node->site && node->region->type == TYPE_MPI && function_of(node) == function)
            g_array_append_vals(lines,
                                &(struct sampled_line){function->id, node->site->line,
                                                       node->site->file,
                                                       .seconds = seconds[node->id]},
                                1);
    }
    return own;
}

json_t *explorer_source_json(const struct explanation *explanation, struct source_search *search,
                             const struct node *node, const struct ledger *values,
                             const char *ranks)
{
    const struct run *run = explanation->analysis->run;
    const struct region *function = function_of(node);
    g_autoptr(SourceFile) file =
        has_source(function) ? source_file_find(search, function->file) : NULL;
    if (!file || !source_file_fits(file, function))
        return json_null();
    const struct region *sampled =
        run->samples && values == explanation->analysis->values && !*ranks
            ? g_hash_table_lookup(run->samples->tree.regions_by_key, function)
            : NULL;
    g_autoptr(GArray) calls = LIST_OF(sampled_line);
    g_autoptr(GArray) samples = sampled ? rank_lines(run->samples) : NULL;
    double seconds = time_function(run, function, values, ranks, calls);
    bool is_call =
        node->site && node->region != function && g_str_equal(node->site->file, function->file);
    json_t *json = listing_json(run, &(struct listing){sampled ? sampled : function, file, seconds},
                                sampled ? samples : calls, is_call ? node->site->line : 0);
    json_object_set_new(json, "isSampled", json_boolean(sampled));
    return json;
}
