#include "analyzer/commands/scaling.h"

#include "analyzer/commands/digests.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/documents.h"
#include "analyzer/present/scaling.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_HTML };
enum { NOT_GIVEN = INT_MIN };

struct scaling_options {
    int format;
    int table;
    const char *output;
    bool is_weak;
    uint32_t predicted_ranks;
};

static int compare_sizes(const void *left, const void *right)
{
    return COMPARE((*(struct digest *const *)left)->ranks, (*(struct digest *const *)right)->ranks);
}

static bool check_sizes(const GPtrArray *digests, bool predicts, GError **error)
{
    unsigned sizes = 1;
    for (unsigned run = 1; run < digests->len; run++)
        sizes += compare_sizes(&digests->pdata[run - 1], &digests->pdata[run]) != 0;
    if (predicts && sizes < LEAST_SIZES)
        return fail(error,
                    "--predict needs runs with at least %d different counts of ranks, and these "
                    "have %u: add %u more",
                    LEAST_SIZES, sizes, LEAST_SIZES - sizes);
    return sizes > 1 ||
           fail(error,
                "scaling needs runs with at least 2 different counts of ranks, and these have %s "
                "only; "
                "`waitline diff` compares runs of one size",
                count_of(((const struct digest *)digests->pdata[0])->ranks, "rank").text);
}

static bool answer(struct invocation *invocation, const struct scaling_options *options,
                   GError **error)
{
    g_autoptr(GPtrArray) digests = digests_create();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    for (char **path = invocation->paths; *path; path++)
        if (!digests_add(invocation, *path, FOR_STEPS, digests, warnings, error))
            return false;
    g_ptr_array_sort(digests, compare_sizes);
    if (!check_sizes(digests, options->predicted_ranks, error))
        return false;
    g_autoptr(Scaling) scaling =
        scaling_create(digests, options->is_weak, options->predicted_ranks);
    if (!roster_check_kinship(scaling->roster, error))
        return false;
    g_autoptr(Document) document = explain_scaling(scaling, warnings);
    if (options->format == FORMAT_CSV) {
        FOR_EACH (const char, note, document->notes)
            print_notice(note);
        return write_output(options->output,
                            options->table ? scaling_write_limits : scaling_write_runs, scaling,
                            error);
    }
    g_autoptr(GString) text = options->format == FORMAT_JSON
                                  ? json_text(scaling_json(scaling, document))
                              : options->format == FORMAT_HTML ? document_html(document)
                                                               : document_text(document);
    return write_text(options->output, text, error);
}

bool command_scaling(struct invocation *invocation, GError **error)
{
    gboolean is_weak = false;
    int ranks = NOT_GIVEN;
    g_autofree char *format_name = NULL;
    g_autofree char *table_name = NULL;
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        {"weak", 0, 0, G_OPTION_ARG_NONE, &is_weak, "The problem grows with the ranks", NULL},
        {"predict", 0, 0, G_OPTION_ARG_INT, &ranks, "Predict the time on so many ranks", "RANKS"},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, "text (the default), json, csv or html",
         "FORMAT"},
        {"table", 0, 0, G_OPTION_ARG_STRING, &table_name, "For CSV: runs (the default) or limits",
         "TABLE"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to this file, not to stdout",
         "FILE"},
        {0}};
    invocation->takes_selection = true;
    invocation->operands = "EXPERIMENT...";
    if (!invocation_parse(invocation, "Says how far the program scales, and what limits it.",
                          entries, error))
        return false;
    int format = choose("--format",
                        format_name  ? format_name
                        : table_name ? "csv"
                                     : NULL,
                        (const char *const[]){"text", "json", "csv", "html", NULL}, error);
    int table = format < 0 ? -1
                           : choose("--table", table_name,
                                    (const char *const[]){"runs", "limits", NULL}, error);
    if (table < 0)
        return false;
    if (ranks != NOT_GIVEN && (ranks < 1 || ranks > MAX_RANKS))
        return usage_error(error, "--predict takes a count of ranks, from 1 to %s",
                           number_text(MAX_RANKS).text);
    if (table_name && format != FORMAT_CSV)
        return usage_error(error, "--table is for --format csv");
    return invocation_require_one_process(error) &&
           invocation_check_output(invocation->paths, output, error) &&
           answer(invocation,
                  &(struct scaling_options){format, table, output, is_weak, MAX(ranks, 0)}, error);
}
