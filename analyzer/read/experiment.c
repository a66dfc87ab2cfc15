#include "analyzer/read/experiment.h"

#include <errno.h>
#include <sys/stat.h>

#include "analyzer/engine/cluster.h"
#include "analyzer/read/profile.h"
#include "runtime/format/layout.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/finish.h"

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The usual name, or else the only anchor file there is. */
static char *find_anchor(const char *directory)
{
    g_autofree char *anchor = g_build_filename(directory, ANCHOR_FILE, NULL);
    g_autoptr(GDir) files = exists(anchor) ? NULL : g_dir_open(directory, 0, NULL);
    unsigned count = 0;
    g_autofree char *other = NULL;
    for (const char *name; files && (name = g_dir_read_name(files));)
        if (g_str_has_suffix(name, ".otf2") && count++ == 0)
            other = g_build_filename(directory, name, NULL);
    return count == 1 ? g_steal_pointer(&other) : g_steal_pointer(&anchor);
}

static bool finish(struct experiment *experiment, struct analysis *analysis, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    bool is_finished =
        cluster_self() > 0 ||
        finish_for_reading(experiment->directory, &experiment->snapshot, notes, error);
    FOR_EACH (const char, note, notes)
        if (is_finished)
            analysis_warn(analysis, "%s", note);
    if (!cluster_agree(is_finished))
        return is_finished && fail(error, "the experiment cannot be finished");
    return cluster_size() == 1 || cluster_agree(!experiment->snapshot) ||
           fail(error,
                "%s is unfinished and still in use or read-only; analyse it without a launcher",
                experiment->directory);
}

static bool lacks_trace(const struct summaries *summaries)
{
    g_autoptr(Summary) last = summaries_load(summaries, summaries->offsets->len - 1);
    return last && last->process->mode == MODE_TRACE;
}

static bool open_parts(struct experiment *experiment, const char *summary_path, const char *anchor,
                       struct analysis *analysis, GError **error)
{
    g_autoptr(GError) summary_error = NULL;
    g_autoptr(GError) trace_error = NULL;
    g_autoptr(GBytes) file =
        summary_path && exists(summary_path) ? file_map(summary_path, &summary_error) : NULL;
    if (file)
        experiment->summaries = summaries_create(file, summary_path, analysis, &summary_error);
    if (exists(anchor))
        experiment->trace = trace_open(anchor, analysis, &trace_error);
    const GError *cause = trace_error ? trace_error : summary_error;
    if (!experiment->summaries && !experiment->trace)
        return cause
                   ? fail(error, "%s", cause->message)
                   : fail(error,
                          "%s is not an experiment: it has no " ANCHOR_FILE " and no " SUMMARY_FILE,
                          experiment->directory);
    if (!experiment->trace && lacks_trace(experiment->summaries))
        analysis_warn(analysis, "The trace is left out: %s.",
                      cause ? cause->message : ANCHOR_FILE " is missing");
    if (experiment->trace && experiment->summaries &&
        (!experiment->summaries->is_whole || experiment->trace->rank_count != analysis->rank_count))
        g_clear_pointer(&experiment->summaries, summaries_destroy);
    if (experiment->trace && experiment->trace->is_ours && !experiment->summaries)
        (summary_error ? analysis_warn : analysis_note)(
            analysis,
            "The trace alone is used, since %s. Throttling, files, memory and samples "
            "are not known.",
            summary_error ? summary_error->message
                          : "there is no whole " SUMMARY_FILE " beside it");
    return true;
}

static void name_after(struct run_facts *run, const char *directory)
{
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    g_free(run->program);
    run->program = g_filename_display_basename(absolute);
}

struct experiment *experiment_open(const char *path, struct analysis *analysis, GError **error)
{
    struct stat status;
    bool is_found = stat(path, &status) == 0;
    if (!is_found && !(errno == ENOENT && g_str_has_suffix(path, "/" ANCHOR_FILE))) {
        fail_system(error, "open", path);
        return NULL;
    }
    bool is_directory = is_found && S_ISDIR(status.st_mode);
    g_autofree char *name = g_path_get_basename(path);
    bool is_experiment = is_directory || g_str_equal(name, ANCHOR_FILE);
    g_autoptr(Experiment) experiment = g_new0(struct experiment, 1);
    experiment->directory = is_directory ? g_strdup(path) : g_path_get_dirname(path);
    if (is_experiment && !finish(experiment, analysis, error))
        return NULL;
    const char *source = experiment->snapshot ? experiment->snapshot : experiment->directory;
    g_autofree char *summary_path =
        is_experiment ? g_build_filename(source, SUMMARY_FILE, NULL) : NULL;
    g_autofree char *anchor = is_experiment ? find_anchor(source) : g_strdup(path);
    if (!open_parts(experiment, summary_path, anchor, analysis, error))
        return NULL;
    if (experiment->summaries)
        profile_read(experiment->summaries, analysis);
    if (!*analysis->run.program)
        name_after(&analysis->run, experiment->directory);
    if (analysis->run.is_running)
        g_clear_pointer(&experiment->directory, g_free);
    return g_steal_pointer(&experiment);
}

void experiment_destroy(struct experiment *experiment)
{
    g_clear_pointer(&experiment->summaries, summaries_destroy);
    g_clear_pointer(&experiment->trace, trace_destroy);
    if (experiment->snapshot)
        temporary_remove(experiment->snapshot);
    g_free(experiment->snapshot);
    g_free(experiment->directory);
    g_free(experiment);
}

void experiment_save(const struct experiment *experiment, const char *name, const GString *text)
{
    if (!experiment->directory)
        return;
    g_autofree char *path = g_build_filename(experiment->directory, name, NULL);
    file_replace(path, text->str, text->len, NULL);
}
