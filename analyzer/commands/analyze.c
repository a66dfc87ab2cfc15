#include "analyzer/commands/analyze.h"

#include "analyzer/commands/saving.h"
#include "analyzer/commands/selecting.h"
#include "analyzer/explain/energy.h"
#include "analyzer/explain/explain.h"
#include "analyzer/present/csv.h"
#include "analyzer/present/json.h"
#include "analyzer/shuffle/cluster.h"
#include "analyzer/steps/steps.h"

enum format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON };

struct request {
    const struct explanation *explanation;
    const struct csv_table *table; /* NULL for JSON */
};

static void write_tables(FILE *out, const void *data)
{
    const struct request *request = data;
    if (request->table)
        request->table->write(out, request->explanation->analysis);
    else
        analysis_write_json(out, request->explanation);
}

static void tell_of_energy(const struct analysis *analysis)
{
    g_autoptr(Energy) energy = energy_of(analysis);
    g_autofree char *brief = energy_brief(energy);
    g_autofree char *remarks = energy_remarks(analysis, energy);
    g_autofree char *notice = g_strdup_printf("Energy: %s. %s", brief, remarks);
    print_notice(g_strchomp(notice));
}

bool command_analyze(struct invocation *invocation, GError **error)
{
    g_autofree char *format_name = NULL;
    g_autofree char *table_name = NULL;
    gboolean skips_causes = false;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, "text (the default), csv or json",
         "FORMAT"},
        {"table", 0, 0, G_OPTION_ARG_STRING, &table_name,
         "For csv: metrics (the default), calls, energy, files, gpu, lines, messages or steps",
         "TABLE"},
        {"no-causes", 0, 0, G_OPTION_ARG_NONE, &skips_causes,
         "Skip the critical path, the delay costs, the replay and the steps", NULL},
        {0}};
    invocation->takes_selection = true;
    if (!invocation_parse(invocation, "Says who waits, for whom, and which code to fix.", entries,
                          error))
        return false;
    int format = choose("--format",
                        format_name  ? format_name
                        : table_name ? "csv"
                                     : NULL,
                        (const char *const[]){"text", "csv", "json", NULL}, error);
    if (format < 0)
        return false;
    const struct csv_table *table =
        format == FORMAT_CSV ? csv_table_named(table_name ? table_name : "metrics") : NULL;
    if (table_name && !table)
        return usage_error(error, "--table takes one of metrics, calls, energy, files, gpu, lines, "
                                  "messages, steps, and needs "
                                  "--format csv");
    invocation->request.purposes = FOR_METRICS | (skips_causes ? 0 : FOR_CAUSES | FOR_GAINS);
    if (table && g_str_equal(table->name, "steps"))
        invocation->request.purposes |= FOR_STEPS | FOR_STEP_ROWS;
    if (!invocation_open(invocation, error) || !invocation_select(invocation, error) ||
        !invocation_analyse(invocation, error))
        return false;
    if (cluster_self() > 0)
        return true;
    const struct analysis *analysis = invocation->analysis;
    g_autoptr(Explanation) explanation = explain(analysis);
    invocation->shows_notes = true;
    g_autoptr(GString) text = save_results(invocation->experiment, explanation);
    if (format == FORMAT_TEXT)
        return write_text(NULL, text, error);
    if (format == FORMAT_CSV)
        FOR_EACH (const char, note, explanation->notes.all)
            print_notice(note);
    if (table && g_str_equal(table->name, "lines") && !analysis->run->sample_hz)
        print_notice("Lines were not measured: the run was not sampled. Use `waitline run`, or set "
                     "WAITLINE_SAMPLE_HZ.");
    if (table && g_str_equal(table->name, "calls") && analysis->run->uses_mpi &&
        !analysis->run->tree.sites->len)
        print_notice("The lines of calls were not recorded in this experiment.");
    if (table && g_str_equal(table->name, "files") && !analysis->run->watched_io)
        print_notice("File I/O was not measured in this run.");
    if (table && g_str_equal(table->name, "messages") && analysis->run->is_cube)
        print_notice("A Cube file does not tell who sent to whom.");
    if (table && g_str_equal(table->name, "gpu") && !analysis->gpus.ranks)
        print_notice("No work of a GPU was recorded.");
    if (table && g_str_equal(table->name, "energy"))
        tell_of_energy(analysis);
    const struct steps *steps = steps_of(&analysis->results);
    if (table && g_str_equal(table->name, "steps") && !(steps && steps->marker))
        print_notice(steps ? "No main loop was found. A region named `step` marks the steps."
                           : "Steps need a trace.");
    return write_output(NULL, write_tables, &(struct request){explanation, table}, error);
}
