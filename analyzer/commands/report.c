#include "analyzer/commands/report.h"

#include <unistd.h>

#include "analyzer/commands/saving.h"
#include "analyzer/explain/explain.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/html.h"
#include "analyzer/present/report_text.h"
#include "runtime/format/layout.h"

/* The working directory stands in for an experiment that is in use or read-only. */
static char *default_path(const struct experiment *experiment)
{
    if (experiment->directory && access(experiment->directory, W_OK) == 0)
        return g_build_filename(experiment->directory, REPORT_FILE, NULL);
    return unused_name("waitline-report", "html");
}

bool command_report(struct invocation *invocation, GError **error)
{
    g_autofree char *output = NULL;
    gboolean hides_source = false;
    gboolean prints = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write the HTML here (default: " REPORT_FILE " in the experiment)", "FILE"},
        {"no-source", 0, 0, G_OPTION_ARG_NONE, &hides_source, "Leave the program's source code out",
         NULL},
        {"print", 0, 0, G_OPTION_ARG_NONE, &prints, "Also print what `waitline analyze` prints",
         NULL},
        {0}};
    if (!invocation_parse(
            invocation,
            "Writes one HTML file that opens offline, and its first screen as " REPORT_TEXT_FILE
            ".",
            entries, error))
        return false;
    invocation->request.purposes = FOR_METRICS | FOR_CAUSES | FOR_GAINS | FOR_TIMELINE;
    if (!invocation_require_one_process(error) || !invocation_open(invocation, error) ||
        !invocation_analyse(invocation, error))
        return false;
    g_autoptr(Explanation) explanation = explain(invocation->analysis);
    invocation->shows_notes = prints;
    g_autoptr(GString) findings = save_results(invocation->experiment, explanation);
    if (prints && !write_text(NULL, findings, error))
        return false;
    g_autoptr(Overview) overview = overview_create(explanation);
    g_autoptr(GString) text = report_text(explanation, overview);
    save_text(invocation->experiment, REPORT_TEXT_FILE, text);
    g_autoptr(GString) html = report_html(explanation, overview, !hides_source);
    g_autofree char *path = output ? g_strdup(output) : default_path(invocation->experiment);
    if (!write_text(path, html, error))
        return false;
    g_autofree char *shown = printable(path);
    if (!g_str_equal(path, "-"))
        printf("%sReport: %s\n", prints ? "\n" : "", shown);
    return true;
}
