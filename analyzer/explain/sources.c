#include "analyzer/explain/sources.h"

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/words.h"
#include "analyzer/names/syntax.h"

enum { MOST_FUNCTIONS = 12, MOST_TRIED = 200, MOST_NAMED = 3, NEAR_LINES = 5 };

/* The source of a function with less of the time is not missed. */
static const double LEAST_MISSED_SHARE = 0.01;

struct misses {
    GHashTable *seen;
    GPtrArray *absent; /* of the recorded paths */
    GPtrArray *doubts; /* of sentences */
};

/* The word that the function's source must hold. Empty if there is none, as for a lambda. */
static char *own_word(const struct region *region)
{
    g_autofree char *name = region_short_name(region);
    g_autoptr(GArray) parts = syntax_read_name((struct span){name, name + strlen(name)});
    struct span word = parts ? last_component(parts)->word : (struct span){name, name};
    const char *dot = source_language(region->file) == LANGUAGE_PYTHON ? strrchr(name, '.') : NULL;
    if (dot || strstr(name, " in ") || span_starts_with(word, "operator"))
        return g_strdup("");
    return g_strndup(word.start, span_length(word));
}

/* A file that was found by its name alone may be another project's. */
static bool holds_function(const struct source_file *file, const struct region *region)
{
    g_autofree char *word = own_word(region);
    uint32_t end =
        region->line <= file->line_count ? MIN(region->line + NEAR_LINES, file->line_count) : 0;
    for (uint32_t index = region->line - MIN(region->line, NEAR_LINES); index < end; index++)
        if (strcasestr(file->lines[index], word))
            return true;
    return false;
}

bool source_file_fits(const struct source_file *file, const struct region *function)
{
    return file->path && (!file->is_guessed || holds_function(file, function));
}

static void note_miss(struct misses *misses, const struct region *region,
                      const struct source_file *file)
{
    if (region->traits & TRAIT_LIBRARY || g_str_has_prefix(region->file, "/usr/include/") ||
        !g_hash_table_add(misses->seen, region->file))
        return;
    g_ptr_array_add(misses->absent, g_strdup(region->file));
    g_autofree char *base = g_path_get_basename(region->file);
    g_autofree char *name = region_short_name(region);
    if (misses->doubts->len == MOST_NAMED)
        return;
    if (file->rivals)
        g_ptr_array_add(misses->doubts,
                        g_strdup_printf(" For %s, %s fit equally well.", base, file->rivals));
    else if (file->path)
        g_ptr_array_add(misses->doubts, g_strdup_printf(" %s has no %s at line %u.", file->path,
                                                        name, region->line));
}

static char *misses_text(const struct misses *misses, const struct source_search *search)
{
    unsigned count = misses->absent->len;
    if (!count)
        return NULL;
    if (count > MOST_NAMED + 1) {
        g_ptr_array_set_size(misses->absent, MOST_NAMED);
        g_ptr_array_add(misses->absent, g_strdup(count_of(count - MOST_NAMED, "more file").text));
    }
    g_autofree char *list = list_text(misses->absent);
    GString *text = g_string_new("");
    g_string_printf(text, "The report lacks the source in %s, which %s not found.", list,
                    count == 1 ? "was" : "were");
    FOR_EACH (const char, doubt, misses->doubts)
        g_string_append(text, doubt);
    if (source_search_is_cut(search))
        g_string_append(text, " The source path holds too many files to search them all.");
    g_string_append(text, " Give `waitline report` the folder with --source-path DIR, or the old "
                          "and the new one with --source-map OLD=NEW.");
    return g_string_free(text, false);
}

void explain_sources(struct explanation *explanation, struct source_search *search)
{
    const struct analysis *analysis = explanation->analysis;
    const struct samples *samples = analysis->run->samples && analysis->run->samples->seconds > 0
                                        ? analysis->run->samples
                                        : NULL;
    g_autoptr(GArray) ranking =
        samples ? rank_sampled_functions(samples) : rank_functions(analysis);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) absent = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) doubts = g_ptr_array_new_with_free_func(g_free);
    struct misses misses = {seen, absent, doubts};
    unsigned tried = 0;
    FOR_EACH_IN (const struct ranked, ranked, ranking) {
        const struct region *region = ranked->item;
        if (region->type != TYPE_USER || !region->line || !source_language(region->file))
            continue;
        if (explanation->listings->len == MOST_FUNCTIONS || ++tried > MOST_TRIED)
            break;
        g_autoptr(SourceFile) file = source_file_find(search, region->file);
        double seconds = samples ? samples_function(samples, region)->seconds
                                 : analysis->totals->regions[region->id].sums[METRIC_TIME];
        if (source_file_fits(file, region))
            g_array_append_vals(explanation->listings,
                                &(struct listing){region, g_steal_pointer(&file), seconds}, 1);
        else if (tried <= MOST_FUNCTIONS &&
                 (tried == 1 || ranked->weight >= LEAST_MISSED_SHARE * analysis->run->seconds))
            note_miss(&misses, region, file);
    }
    explanation->missing_sources = misses_text(&misses, search);
}
