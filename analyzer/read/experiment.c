#include "analyzer/read/experiment.h"

#include <errno.h>
#include <sys/stat.h>

#include "analyzer/names/naming.h"
#include "analyzer/read/archive.h"
#include "analyzer/read/events.h"
#include "analyzer/read/restriction.h"
#include "analyzer/read/summary_contents.h"
#include "analyzer/read/whole_run.h"
#include "analyzer/shuffle/cluster.h"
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

static bool finish(struct experiment *experiment, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    bool is_finished =
        cluster_self() > 0 ||
        finish_for_reading(experiment->directory, &experiment->snapshot, notes, error);
    FOR_EACH (const char, note, notes)
        if (is_finished)
            g_ptr_array_add(experiment->run->gaps.writer_messages, g_strdup(note));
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
                       GError **error)
{
    struct run *run = experiment->run;
    g_autoptr(GError) summary_error = NULL;
    g_autoptr(GError) trace_error = NULL;
    g_autoptr(GBytes) file =
        summary_path && exists(summary_path) ? file_map(summary_path, &summary_error) : NULL;
    if (file)
        experiment->summaries = summaries_create(file, summary_path, run, &summary_error);
    if (exists(anchor))
        archive_read(anchor, run, &trace_error);
    const GError *cause = trace_error ? trace_error : summary_error;
    if (!experiment->summaries && !run->trace)
        return cause
                   ? fail(error, "%s", cause->message)
                   : fail(error,
                          "%s is not an experiment: it has no " ANCHOR_FILE " and no " SUMMARY_FILE,
                          experiment->directory);
    run->gaps.summary_error = summary_error ? g_strdup(summary_error->message) : NULL;
    run->gaps.trace_error = trace_error ? g_strdup(trace_error->message) : NULL;
    run->gaps.lacks_trace = !run->trace && lacks_trace(experiment->summaries);
    if (run->trace && experiment->summaries &&
        (!experiment->summaries->is_whole || run->trace->rank_count != run->rank_count))
        g_clear_pointer(&experiment->summaries, summaries_destroy);
    run->gaps.lacks_summaries = run->trace && run->trace->is_ours && !experiment->summaries;
    return true;
}

static void name_after(struct run *run, const char *directory)
{
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    g_free(run->program);
    run->program = g_filename_display_basename(absolute);
}

struct experiment *experiment_create(void)
{
    struct experiment *experiment = g_new0(struct experiment, 1);
    experiment->run = run_create();
    experiment->sources = source_search_create();
    /* Only the report depends on them enough to tell of a bad entry. */
    source_search_add_variables(experiment->sources, NULL);
    return experiment;
}

bool experiment_open(struct experiment *experiment, const char *path, GError **error)
{
    struct run *run = experiment->run;
    struct stat status;
    bool is_found = stat(path, &status) == 0;
    if (!is_found && !(errno == ENOENT && g_str_has_suffix(path, "/" ANCHOR_FILE)))
        return fail_system(error, "open", path);
    bool is_directory = is_found && S_ISDIR(status.st_mode);
    g_autofree char *name = g_path_get_basename(path);
    bool is_experiment = is_directory || g_str_equal(name, ANCHOR_FILE);
    experiment->directory = is_directory ? g_strdup(path) : g_path_get_dirname(path);
    if (is_experiment && !finish(experiment, error))
        return false;
    const char *source = experiment->snapshot ? experiment->snapshot : experiment->directory;
    g_autofree char *summary_path =
        is_experiment ? g_build_filename(source, SUMMARY_FILE, NULL) : NULL;
    g_autofree char *anchor = is_experiment ? find_anchor(source) : g_strdup(path);
    if (!open_parts(experiment, summary_path, anchor, error))
        return false;
    if (experiment->summaries)
        summary_contents_read(experiment->summaries, run);
    if (!*run->program)
        name_after(run, experiment->directory);
    if (run->is_running)
        g_clear_pointer(&experiment->directory, g_free);
    return true;
}

const struct run *experiment_read(struct experiment *experiment, struct draft *draft,
                                  GError **error)
{
    struct run *run = experiment->run;
    if (run->trace && (draft || !experiment->summaries)) {
        events_read(run, experiment->summaries, draft);
        if (draft && selection_is_part(&run->selection))
            restriction_add_times(run, draft->graph);
        whole_run_gather(run);
    }
    if (!run_recorded_ranks(run)) {
        fail(error, "the trace of %s holds no events that can be read", run->program);
        return NULL;
    }
    whole_run_conclude(run);
    run_name_regions(run, experiment->sources);
    return run;
}

void experiment_destroy(struct experiment *experiment)
{
    g_clear_pointer(&experiment->summaries, summaries_destroy);
    run_destroy(experiment->run);
    source_search_destroy(experiment->sources);
    if (experiment->snapshot)
        temporary_remove(experiment->snapshot);
    g_free(experiment->snapshot);
    g_free(experiment->directory);
    g_free(experiment);
}

void experiment_save(const struct experiment *experiment, const char *name, const GString *text)
{
    if (!experiment->directory || selection_is_part(&experiment->run->selection))
        return;
    g_autofree char *path = g_build_filename(experiment->directory, name, NULL);
    file_replace(path, text->str, text->len, NULL);
}
