#include "analyzer/commands/export.h"

#include <unistd.h>

#include "analyzer/commands/selecting.h"
#include "analyzer/cube/libarchive.h"
#include "analyzer/explain/explanation.h"
#include "analyzer/explain/foreign.h"
#include "analyzer/explain/gaps.h"
#include "analyzer/explain/limits.h"
#include "analyzer/explain/machine.h"
#include "analyzer/present/cubex.h"
#include "analyzer/present/folded.h"
#include "analyzer/present/perfetto.h"
#include "runtime/support/rank_lists.h"

enum format { FORMAT_PERFETTO, FORMAT_FOLDED, FORMAT_CUBEX };

struct export_job {
    struct invocation *invocation;
    GError **error;
};

static void write_folded(FILE *out, const void *data)
{
    const struct invocation *invocation = ((const struct export_job *)data)->invocation;
    folded_write(out, invocation->analysis, invocation->request.window.ranks);
}

static void write_perfetto(FILE *out, const void *data)
{
    const struct export_job *job = data;
    struct invocation *invocation = job->invocation;
    struct perfetto perfetto;
    perfetto_init(&perfetto, out);
    invocation->request.purposes = FOR_EXCERPT;
    invocation->request.options = &(struct visitor){perfetto_add_visit, &perfetto};
    bool is_walked = invocation_analyse(invocation, job->error);
    invocation->request.options = NULL;
    perfetto_finish(&perfetto, is_walked ? excerpt_of(&invocation->analysis->results) : NULL);
}

static void write_cubex(FILE *out, const void *analysis)
{
    cubex_write(out, analysis);
}

/* The file has no place for the notes, so they are told now. */
static bool export_cubex(struct invocation *invocation, const char *output, GError **error)
{
    invocation->request.purposes = FOR_METRICS | FOR_CAUSES;
    if (!libarchive_load(error) || !invocation_select(invocation, error) ||
        !invocation_analyse(invocation, error))
        return false;
    g_autoptr(Explanation) explanation = explanation_create(invocation->analysis);
    explain_gaps(invocation->analysis->run, &explanation->notes);
    explain_crowding(invocation->analysis->run, &explanation->notes);
    if (!invocation->analysis->run->is_crowded && lacks_cores(invocation->analysis))
        notes_add(&explanation->notes, "Ranks lacked cores, which distorts their times.");
    explain_limits(invocation->analysis, &explanation->notes);
    explain_foreign(invocation->analysis->run, &explanation->notes);
    invocation->shows_notes = true;
    FOR_EACH (const char, note, explanation->notes.all)
        print_notice(note);
    return write_output(output, write_cubex, invocation->analysis, error);
}

/* Perfetto shows all ranks over one span of time. */
static bool choose_span(struct invocation *invocation, GError **error)
{
    struct time_span span = invocation->selection.times;
    if (invocation->selection.has_steps) {
        g_autoptr(GArray) windows = selection_find_windows(invocation, &span, error);
        if (!windows)
            return false;
    }
    invocation->request.window.from_ns = MAX(span.from, 0);
    invocation->request.window.until_ns = span.until;
    return true;
}

bool command_export(struct invocation *invocation, GError **error)
{
    g_autofree char *format_name = NULL;
    g_autofree char *output = NULL;
    g_autofree char *ranks = NULL;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name,
         "perfetto (the default), folded or cubex", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to this file, not to stdout",
         "FILE"},
        {"ranks", 0, 0, G_OPTION_ARG_STRING, &ranks, "Only these ranks, such as 0,8-15", "LIST"},
        {0}};
    invocation->takes_selection = true;
    if (!invocation_parse(
            invocation,
            "Writes a trace for Perfetto, folded stacks for a flame graph, or a Cube file.",
            entries, error))
        return false;
    int format = choose("--format", format_name,
                        (const char *const[]){"perfetto", "folded", "cubex", NULL}, error);
    g_autoptr(GError) cause = NULL;
    struct export_job job = {invocation, &cause};
    struct window *window = &invocation->request.window;
    window->ranks = ranks ? ranks : "";
    if (format < 0)
        return false;
    if (!rank_list_is_valid(window->ranks))
        return usage_error(error, "--ranks takes a list such as 0,8-15");
    if (format == FORMAT_CUBEX && ranks)
        return usage_error(error, "a Cube file has all ranks, so --ranks is not for it");
    if (format == FORMAT_CUBEX && !output && isatty(STDOUT_FILENO))
        return usage_error(error, "a Cube file is no text; name one with -o FILE.cubex");
    if (!invocation_check_output(invocation->paths, output, error) ||
        !invocation_require_one_process(error) || !invocation_open(invocation, error))
        return false;
    if (format == FORMAT_CUBEX)
        return export_cubex(invocation, output, error);
    if (format == FORMAT_FOLDED)
        return invocation_select(invocation, error) && invocation_analyse(invocation, error) &&
               write_output(output, write_folded, &job, error);
    if (!invocation->experiment->run->trace)
        return fail(error, "%s has no trace; use --format folded, or run with WAITLINE_MODE=trace",
                    invocation->path);
    if (invocation->experiment->run->has_estimates)
        print_notice("Without hooks, the functions between two calls are shares that the samples "
                     "give. Their order and their places in time were not measured.");
    return choose_span(invocation, error) && write_output(output, write_perfetto, &job, error) &&
           (!cause || fail(error, "%s", cause->message));
}
