#include "analyzer/commands/report.h"

#include <unistd.h>

#include "analyzer/commands/exploring.h"
#include "analyzer/commands/saving.h"
#include "analyzer/commands/selecting.h"
#include "analyzer/explain/explain.h"
#include "analyzer/explain/sources.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/html.h"
#include "analyzer/present/layout.h"
#include "analyzer/present/report_text.h"
#include "runtime/format/layout.h"
#include "runtime/support/rank_lists.h"

/* The working directory stands in for an experiment that is in use or read-only. The report
 * of a window must not take the place of the run's. */
static char *default_path(const struct experiment *experiment)
{
    if (experiment->directory && !selection_is_part(&experiment->run->selection) &&
        access(experiment->directory, W_OK) == 0)
        return g_build_filename(experiment->directory, REPORT_FILE, NULL);
    return unused_name("waitline-report", "html");
}

/* Beside the findings, missing sources are one more paragraph; by themselves, a warning. */
static void tell_outcome(const char *path, const char *missing_sources, bool follows_findings)
{
    bool is_file = !g_str_equal(path, "-");
    g_autoptr(GString) text = g_string_new(follows_findings ? "\n" : "");
    if (missing_sources && follows_findings && is_file)
        append_paragraph(text, "", missing_sources);
    else if (missing_sources)
        print_notice(missing_sources);
    g_autofree char *shown = printable(path);
    if (is_file)
        printf("%sReport: %s\n", text->str, shown);
}

bool command_report(struct invocation *invocation, GError **error)
{
    g_autofree char *output = NULL;
    g_auto(SourceWords) sources = {0};
    g_autofree char *ranks = NULL;
    gboolean prints = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write the HTML here (default: " REPORT_FILE " in the experiment)", "FILE"},
        SOURCE_OPTIONS(sources),
        {"ranks", 0, 0, G_OPTION_ARG_STRING, &ranks,
         "Draw these ranks in the timeline, such as 0,8-15", "LIST"},
        {"print", 0, 0, G_OPTION_ARG_NONE, &prints, "Also print what `waitline analyze` prints",
         NULL},
        {0}};
    invocation->takes_selection = true;
    if (!invocation_parse(
            invocation,
            "Writes one HTML file that opens offline, and its first screen as " REPORT_TEXT_FILE
            ".",
            entries, error))
        return false;
    if (ranks && !rank_list_is_valid(ranks))
        return usage_error(error, "--ranks takes a list such as 0,8-15");
    if (!invocation_check_output(invocation->paths, output, error) ||
        !exploring_open(invocation, &sources, error))
        return false;
    uint32_t rank_count = invocation->experiment->run->rank_count;
    if (ranks && rank_count && !rank_list_count(ranks, rank_count))
        return usage_error(error, "--ranks names none of the run's, which are 0 to %u",
                           rank_count - 1);
    if (!invocation_select(invocation, error) || !invocation_analyse(invocation, error))
        return false;
    g_autoptr(Explanation) explanation = explain(invocation->analysis);
    invocation->shows_notes = prints;
    g_autoptr(GString) findings = save_results(invocation->experiment, explanation);
    if (prints && !write_text(NULL, findings, error))
        return false;
    g_autoptr(Overview) overview = overview_create(explanation);
    g_autoptr(GString) text = report_text(explanation, overview);
    save_text(invocation->experiment, REPORT_TEXT_FILE, text);
    if (!sources.are_hidden)
        explain_sources(explanation, invocation->experiment->sources);
    g_autoptr(Explorer) explorer = explorer_create(
        explanation, (struct explorer_options){!sources.are_hidden, .ranks = ranks ? ranks : ""});
    g_autoptr(GString) html = report_html(explorer, overview);
    g_autofree char *path = output ? g_strdup(output) : default_path(invocation->experiment);
    if (!write_text(path, html, error))
        return false;
    tell_outcome(path, explanation->missing_sources, prints);
    return true;
}
