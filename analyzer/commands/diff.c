#include "analyzer/commands/diff.h"

#include <math.h>

#include "analyzer/commands/digests.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/baseline.h"
#include "analyzer/present/difference.h"
#include "analyzer/present/documents.h"
#include "runtime/format/layout.h"
#include "runtime/support/quantities.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN, FORMAT_HTML };
enum { STATUS_REGRESSION = 3 };

/* It stands for --against among the paths, which GLib would take out of their order. */
#define AGAINST "\001"

static void mark_against(struct invocation *invocation)
{
    GPtrArray *words = g_ptr_array_new();
    for (char **word = invocation->words; *word; word++) {
        bool has_value = g_str_has_prefix(*word, "--against=");
        if (has_value || g_str_equal(*word, "--against"))
            g_ptr_array_add(words, g_strdup(AGAINST));
        if (!g_str_equal(*word, "--against"))
            g_ptr_array_add(words, g_strdup(has_value ? strchr(*word, '=') + 1 : *word));
    }
    g_ptr_array_add(words, NULL);
    g_strfreev(invocation->words);
    invocation->words = (char **)g_ptr_array_free(words, false);
}

/* The count of the base's paths; 0 after an error. */
static unsigned count_base(char *const *paths, GError **error)
{
    unsigned count = g_strv_length((char **)paths);
    unsigned marks = 0;
    unsigned place = 1;
    for (unsigned index = 0; index < count; index++)
        if (g_str_equal(paths[index], AGAINST)) {
            marks++;
            place = index;
        }
    if (marks ? marks > 1 || !place || place + 1 == count : count != 2)
        return usage_error(error, "name BASE NEW, or BASE... --against NEW... for repeated runs");
    return place;
}

static bool check_side(const GPtrArray *digests, unsigned first, unsigned end, GError **error)
{
    const struct digest *model = digests->pdata[first];
    for (unsigned run = first + 1; run < end; run++) {
        const struct digest *other = digests->pdata[run];
        if (other->ranks != model->ranks)
            return fail(error, "%s and %s are no repeats of one run: they have %u and %u ranks",
                        model->source, other->source, model->ranks, other->ranks);
    }
    return true;
}

/* A run that counted twice would hide the noise. */
static bool check_distinct(char *const *paths, unsigned count, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned index = 0; index < count; index++) {
        g_autofree char *anchor = g_build_filename(
            paths[index], g_file_test(paths[index], G_FILE_TEST_IS_DIR) ? ANCHOR_FILE : NULL, NULL);
        if (!g_hash_table_add(seen, g_canonicalize_filename(anchor, NULL)))
            return usage_error(error, "%s is named twice on one side", paths[index]);
    }
    return true;
}

static bool read_side(struct invocation *invocation, char *const *paths, unsigned count,
                      GPtrArray *digests, GPtrArray *warnings, GError **error)
{
    unsigned first = digests->len;
    if (!check_distinct(paths, count, error))
        return false;
    for (unsigned index = 0; index < count; index++)
        if (!digests_add(invocation, paths[index], FOR_GAINS, digests, warnings, error))
            return false;
    return check_side(digests, first, digests->len, error);
}

static bool save(struct invocation *invocation, const char *path, GError **error)
{
    g_autoptr(GPtrArray) digests = digests_create();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    if (g_strv_contains((const char *const *)invocation->paths, AGAINST))
        return usage_error(error, "--save takes the runs of one side, and no --against");
    if (!read_side(invocation, invocation->paths, g_strv_length(invocation->paths), digests,
                   warnings, error))
        return false;
    FOR_EACH (struct digest, digest, digests)
        digest_prune(digest, MOST_BASELINE_FUNCTIONS);
    FOR_EACH (const char, warning, warnings)
        print_notice(warning);
    g_autoptr(GString) text = baseline_text(digests);
    return write_text(path, text, error);
}

static bool write_answer(const struct difference *difference, const struct document *document,
                         enum format format, const char *path, GError **error)
{
    if (format == FORMAT_CSV) {
        FOR_EACH (const char, note, document->notes)
            print_notice(note);
        return write_output(path, difference_write_csv, difference, error);
    }
    g_autoptr(GString) text = format == FORMAT_JSON
                                  ? json_text(difference_json(difference, document))
                              : format == FORMAT_MARKDOWN ? document_markdown(document)
                              : format == FORMAT_HTML     ? document_html(document)
                                                          : document_text(document);
    return write_text(path, text, error);
}

static bool compare(struct invocation *invocation, enum format format, const char *output,
                    double limit, GError **error)
{
    char **paths = invocation->paths;
    unsigned base_count = count_base(paths, error);
    g_autoptr(GPtrArray) digests = digests_create();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    if (!base_count || !read_side(invocation, paths, base_count, digests, warnings, error))
        return false;
    unsigned split = digests->len;
    paths += base_count + g_str_equal(paths[base_count], AGAINST);
    if (!read_side(invocation, paths, g_strv_length(paths), digests, warnings, error))
        return false;
    g_autoptr(Difference) difference = difference_create(digests, split);
    if (!roster_check_kinship(difference->roster, error))
        return false;
    g_autoptr(Document) document = explain_difference(difference, warnings);
    if (!write_answer(difference, document, format, output, error))
        return false;
    double percent = 100 * difference->share;
    invocation->status =
        difference->verdict == VERDICT_SLOWER && percent > limit ? STATUS_REGRESSION : 0;
    g_autofree char *notice =
        invocation->status
            ? g_strdup_printf("slower by %.1f%%, which is above the limit of %g%%", percent, limit)
        : difference->verdict == VERDICT_SAME && 100 * difference->detectable > limit
            ? g_strdup_printf("the noise may hide a change of %.1f%%, which is above the limit of "
                              "%g%%; give more runs",
                              100 * difference->detectable, limit)
            : NULL;
    if (notice)
        print_notice(notice);
    return true;
}

static bool parse_limit(const char *text, double *percent, GError **error)
{
    char *rest = NULL;
    *percent = text ? g_ascii_strtod(text, &rest) : INFINITY;
    return !text || (rest != text && *percent >= 0 && !rest[strspn(rest, "%" BLANKS)]) ||
           usage_error(error, "--fail-above takes a percentage, such as 5");
}

bool command_diff(struct invocation *invocation, GError **error)
{
    g_autofree char *format_name = NULL;
    g_autofree char *output = NULL;
    g_autofree char *limit_text = NULL;
    g_autofree char *baseline = NULL;
    const GOptionEntry entries[] = {{"against", 0, 0, G_OPTION_ARG_NONE, &(gboolean){0},
                                     "The runs after this are the new ones", NULL},
                                    {"fail-above", 0, 0, G_OPTION_ARG_STRING, &limit_text,
                                     "Exit with 3 if it is slower by more than this", "PERCENT"},
                                    {"save", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
                                     "Compare nothing, and write the runs as a small baseline",
                                     "FILE"},
                                    {"format", 0, 0, G_OPTION_ARG_STRING, &format_name,
                                     "text (the default), json, csv, markdown or html", "FORMAT"},
                                    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
                                     "Write to this file, not to stdout", "FILE"},
                                    {0}};
    invocation->takes_selection = true;
    invocation->operands = "BASE NEW | BASE... --against NEW...";
    mark_against(invocation);
    if (!invocation_parse(
            invocation,
            "Says whether a change made the program faster or slower, and which functions did it.\n"
            "Each run is an EXPERIMENT, or a baseline from --save.",
            entries, error))
        return false;
    int format =
        choose("--format", format_name,
               (const char *const[]){"text", "json", "csv", "markdown", "html", NULL}, error);
    double limit;
    if (format < 0 || !parse_limit(limit_text, &limit, error) ||
        !invocation_require_one_process(error) ||
        !invocation_check_output(invocation->paths, output, error))
        return false;
    if (baseline && (output || format_name || limit_text))
        return usage_error(error,
                           "--save compares nothing, and takes no --format, -o or --fail-above");
    return baseline ? save(invocation, baseline, error)
                    : compare(invocation, format, output, limit, error);
}
