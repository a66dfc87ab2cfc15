#include "analyzer/commands/command.h"

#include <stdlib.h>

#include "analyzer/commands/selection_words.h"
#include "analyzer/explain/gaps.h"
#include "analyzer/explain/words.h"
#include "analyzer/shuffle/cluster.h"
#include "runtime/support/quantities.h"
#include "runtime/support/shortage.h"

enum { MOST_WORKERS = 1024, LEAST_BUDGET_BYTES = 64 << 10, DEFAULT_BUDGET_BYTES = 1 << 30 };

bool invocation_parse(struct invocation *invocation, const char *summary,
                      const GOptionEntry *entries, GError **error)
{
    g_autofree char *memory = NULL;
    int workers = (int)MIN(g_get_num_processors(), 32);
    gboolean keeps_clocks = false;
    const GOptionEntry common[] = {{"no-clock-repair", 0, 0, G_OPTION_ARG_NONE, &keeps_clocks,
                                    "Use the times as they were recorded", NULL},
                                   {"memory", 0, 0, G_OPTION_ARG_STRING, &memory,
                                    "Memory to use; the rest goes to TMPDIR (default: 1GB)",
                                    "SIZE"},
                                   {"jobs", 'j', 0, G_OPTION_ARG_INT, &workers,
                                    "Threads to use (default: one a core, up to 32)", "N"},
                                   {0}};
    /* GLib takes no value that is joined to its letter. */
    for (char **word = invocation->words; *word; word++)
        if (g_str_has_prefix(*word, "-j") && g_ascii_isdigit((*word)[2])) {
            g_autofree char *short_form = *word;
            *word = g_strconcat("--jobs=", short_form + 2, NULL);
        }
    g_autoptr(GOptionContext) context =
        g_option_context_new(invocation->operands ? invocation->operands : "EXPERIMENT");
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(
        context, "EXPERIMENT is an experiment directory, an OTF2 anchor file or a .cubex file.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(SelectionWords) selected = {0};
    if (invocation->takes_selection)
        selection_add_options(context, &selected);
    g_option_context_add_main_entries(context, common, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &invocation->words, &cause))
        return usage_error(error, "%s", cause->message);
    char **paths = invocation->words + 1 + (g_strcmp0(invocation->words[1], "--") == 0);
    if (invocation->operands ? !*paths : g_strv_length(paths) != 1)
        return usage_error(error,
                           invocation->operands
                               ? "name the experiments"
                               : "name one experiment directory, OTF2 anchor file or .cubex file");
    uint64_t budget_bytes = MIN(DEFAULT_BUDGET_BYTES, shortage_limit_bytes() / 4);
    if (memory && (!size_parse(memory, &budget_bytes) || budget_bytes < LEAST_BUDGET_BYTES))
        return usage_error(error, "--memory takes a size of 64kB or more, such as 512MB");
    if (workers < 1 || workers > MOST_WORKERS)
        return usage_error(error, "-j takes a number from 1 to %d", MOST_WORKERS);
    if (!selection_parse(&selected, &invocation->selection, error))
        return false;
    invocation->paths = paths;
    invocation->path = paths[0];
    invocation->request.window = WHOLE_RUN;
    invocation->request.repairs_clocks = !keeps_clocks;
    workers_set_count(workers);
    store_init(budget_bytes);
    invocation->has_store = true;
    return true;
}

bool invocation_check_output(char *const *paths, const char *output, GError **error)
{
    g_autofree char *target = output ? realpath(output, NULL) : NULL;
    for (char *const *path = paths; target && *path; path++)
        if (experiment_needs(*path, target))
            return usage_error(error, "-o would overwrite %s, which belongs to one of the runs",
                               output);
    return true;
}

bool invocation_require_one_process(GError **error)
{
    return cluster_size() == 1 ||
           usage_error(error, "this command runs as one process; start it without a launcher");
}

bool invocation_open_as(const struct invocation *invocation, struct experiment *experiment,
                        GError **error)
{
    bool is_open = experiment_open(experiment, invocation->path, error);
    if (!cluster_agree(is_open))
        return is_open && fail(error, "not all processes can read %s", invocation->path);
    return true;
}

bool invocation_open(struct invocation *invocation, GError **error)
{
    invocation->experiment = experiment_create();
    return invocation_open_as(invocation, invocation->experiment, error);
}

bool invocation_analyse(struct invocation *invocation, GError **error)
{
    invocation->analysis = analyse(invocation->experiment, pass_table, &invocation->request, error);
    if (!invocation->analysis)
        return false;
    const struct run *run = invocation->analysis->run;
    int64_t end = 0;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        end = MAX(end, rank->last_time);
    return !selection_is_part(&run->selection) || run->seconds > 0 ||
           usage_error(error, "nothing was recorded in this window; the trace ends at %s",
                       seconds_text(to_seconds(end)).text);
}

void invocation_tell(const struct invocation *invocation, const char *error)
{
    __attribute__((cleanup(notes_deinit))) struct notes notes;
    notes_init(&notes);
    if (invocation->experiment && !invocation->shows_notes)
        explain_gaps(invocation->experiment->run, &notes);
    const GPtrArray *warnings = notes.warnings;
    g_autoptr(GString) line = g_string_new(error);
    FOR_EACH (const char, warning, warnings)
        if (error)
            g_string_append_printf(line, "%s %s", warning == warnings->pdata[0] ? "." : "",
                                   warning);
        else
            print_notice(warning);
    if (error)
        print_notice(line->str);
}

void invocation_deinit(struct invocation *invocation)
{
    g_clear_pointer(&invocation->analysis, analysis_destroy);
    g_clear_pointer(&invocation->experiment, experiment_destroy);
    if (invocation->has_store)
        store_deinit();
    g_strfreev(invocation->words);
}

bool write_output(const char *path, void (*write)(FILE *out, const void *data), const void *data,
                  GError **error)
{
    /* Results may lie in the temporary file, and are void if that has failed. */
    if (!store_check(error))
        return false;
    bool is_stdout = !path || g_str_equal(path, "-");
    FILE *out = is_stdout ? stdout : fopen(path, "we");
    if (!out)
        return fail_system(error, "write", path);
    write(out, data);
    bool is_written = fflush(out) == 0 && !ferror(out);
    is_written &= is_stdout || fclose(out) == 0;
    return is_written ? store_check(error)
                      : fail_system(error, "write", is_stdout ? "the output" : path);
}

static void write_string(FILE *out, const void *text)
{
    fwrite(((const GString *)text)->str, 1, ((const GString *)text)->len, out);
}

bool write_text(const char *path, const GString *text, GError **error)
{
    return write_output(path, write_string, text, error);
}

char *unused_name(const char *stem, const char *extension)
{
    char *name = g_strconcat(stem, ".", extension, NULL);
    for (unsigned number = 1; g_file_test(name, G_FILE_TEST_EXISTS); number++) {
        g_free(name);
        name = g_strdup_printf("%s.%u.%s", stem, number, extension);
    }
    return name;
}

void print_notice(const char *text)
{
    g_autofree char *shown = printable(text);
    fprintf(stderr, "waitline: %s\n", shown);
}
