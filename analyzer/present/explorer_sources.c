#include "analyzer/present/explorer_sources.h"

#include <sys/stat.h>

#include "analyzer/analysis/rankings.h"

enum {
    MOST_FUNCTIONS = 12,
    MOST_LINES = 160,
    CONTEXT_LINES = 3,
    MOST_COLUMNS = 200,
    MOST_FILE_BYTES = 8 << 20
};

/* A trace may name any path, and a report may be mailed: only what looks like source is read. */
static bool is_source(const char *path, struct stat *status)
{
    static const char *const suffixes[] = {".c",   ".h",   ".cc",  ".cpp", ".cxx", ".c++", ".hh",
                                           ".hpp", ".hxx", ".tcc", ".inc", ".inl", ".f",   ".for",
                                           ".ftn", ".f90", ".f95", ".f03", ".f08", ".fpp", NULL};
    const char *dot = strrchr(path, '.');
    g_autofree char *suffix = g_ascii_strdown(dot ? dot : "", -1);
    return g_strv_contains(suffixes, suffix) && stat(path, status) == 0 &&
           S_ISREG(status->st_mode) && status->st_size <= MOST_FILE_BYTES;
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

static json_t *listing_json(const struct region *region, char **lines, const GArray *sampled)
{
    uint32_t count = g_strv_length(lines);
    uint32_t first = MIN(region->line, count);
    g_autofree double *seconds = g_new0(double, count + 1);
    uint32_t hottest = first;
    uint32_t last = guess_end(lines, count, first);
    for (unsigned index = 0; sampled && index < sampled->len; index++) {
        const struct sampled_line *line = &g_array_index(sampled, struct sampled_line, index);
        if (line->region != region->id || line->line > count ||
            !g_str_equal(line->file, region->file))
            continue;
        seconds[line->line] = line->seconds;
        hottest = line->seconds > seconds[hottest] ? line->line : hottest;
        first = MIN(first, line->line);
        last = MAX(last, MIN(line->line + CONTEXT_LINES, count));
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

json_t *explorer_sources_json(const struct analysis *analysis)
{
    const struct samples *samples = analysis->run->samples && analysis->run->samples->seconds > 0
                                        ? analysis->run->samples
                                        : NULL;
    g_autoptr(GArray) ranking =
        samples ? rank_sampled_functions(samples) : rank_functions(analysis);
    g_autoptr(GArray) sampled = samples ? rank_lines(samples) : NULL;
    json_t *list = json_array();
    FOR_EACH_IN (const struct ranked, ranked, ranking) {
        const struct region *region = ranked->item;
        struct stat status;
        g_autofree char *bytes = NULL;
        if (json_array_size(list) == MOST_FUNCTIONS || region->type != TYPE_USER || !region->line ||
            !is_source(region->file, &status) ||
            !g_file_get_contents(region->file, &bytes, NULL, NULL) || !*bytes)
            continue;
        g_autofree char *text = g_utf8_make_valid(bytes, -1);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        double seconds = samples ? samples_function(samples, region)->seconds
                                 : analysis->totals->regions[region->id].sums[METRIC_TIME];
        bool is_newer = analysis->run->start_unix_seconds &&
                        status.st_mtime > analysis->run->start_unix_seconds;
        json_array_append_new(list,
                              json_pack("{ss ss so sb so}", "name", region->name, "file",
                                        region->file, "seconds", json_figure(seconds), "changed",
                                        is_newer, "lines", listing_json(region, lines, sampled)));
    }
    return list;
}
