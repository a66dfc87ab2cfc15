#include "analyzer/read/experiment.h"

#include <errno.h>
#include <sys/stat.h>

#include "analyzer/cube/container.h"
#include "analyzer/names/naming.h"
#include "analyzer/read/archive.h"
#include "analyzer/read/cube_profile.h"
#include "analyzer/read/events.h"
#include "analyzer/read/files.h"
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

bool experiment_is_cube(const char *path)
{
    g_autofree char *plain = g_ascii_strdown(path, -1);
    return g_str_has_suffix(plain, CUBE_SUFFIX) || g_str_has_suffix(plain, CUBE_SUFFIX ".gz");
}

/* The first of the usual names that is there, or else the only file with the suffix, or NULL. */
static char *find_file(const char *directory, const char *const *usual, const char *suffix)
{
    for (; *usual; usual++) {
        g_autofree char *path = g_build_filename(directory, *usual, NULL);
        if (exists(path))
            return g_steal_pointer(&path);
    }
    g_autoptr(GDir) files = g_dir_open(directory, 0, NULL);
    unsigned count = 0;
    g_autofree char *other = NULL;
    for (const char *name; files && (name = g_dir_read_name(files));)
        if (g_str_has_suffix(name, suffix) && count++ == 0)
            other = g_build_filename(directory, name, NULL);
    return count == 1 ? g_steal_pointer(&other) : NULL;
}

static char *find_anchor(const char *directory)
{
    return find_file(directory, (const char *[]){ANCHOR_FILE, NULL}, ANCHOR_SUFFIX);
}

/* Scalasca's analyses of a trace come first, since they have the waits. */
static char *find_cube(const char *directory)
{
    static const char *const usual[] = {"trace+summary.cubex", "trace.cubex",   "scout.cubex",
                                        "profile.cubex",       "summary.cubex", NULL};
    return find_file(directory, usual, CUBE_SUFFIX);
}

bool experiment_needs(const char *path, const char *file)
{
    bool is_directory = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *directory = is_directory ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *anchor = is_directory ? find_anchor(path) : g_strdup(path);
    bool is_trace = anchor && g_str_has_suffix(anchor, ANCHOR_SUFFIX);
    g_autofree char *definitions = is_trace ? archive_path(anchor, ".def") : NULL;
    g_autofree char *events = is_trace ? archive_path(anchor, "") : NULL;
    g_autofree char *raw = g_build_filename(directory, RAW_DIRECTORY, NULL);
    g_autofree char *summary = g_build_filename(directory, SUMMARY_FILE, NULL);
    g_autofree char *cube = is_directory && !exists(summary) ? find_cube(path) : NULL;
    const char *sources[] = {anchor, definitions, events, raw, summary, cube};
    for (size_t index = 0; index < G_N_ELEMENTS(sources); index++) {
        g_autofree char *source = sources[index] ? realpath(sources[index], NULL) : NULL;
        const char *rest = source && g_str_has_prefix(file, source) ? file + strlen(source) : NULL;
        if (rest && (!*rest || *rest == '/'))
            return true;
    }
    return false;
}

static bool open_cube(struct run *run, const char *path, GError **error)
{
    g_autoptr(GBytes) file = file_map(path, error);
    g_autoptr(GError) cause = NULL;
    if (!file || cube_profile_read(file, run, &cause))
        return file != NULL;
    g_autofree char *text = g_utf8_make_valid(cause->message, -1);
    return fail(error, "cannot read %s: %s", path, text);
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
    if (anchor && exists(anchor))
        archive_read(anchor, run, &trace_error);
    const GError *cause = trace_error ? trace_error : summary_error;
    g_autofree char *cube = summary_path && !file && !run->trace && !run->is_ours
                                ? find_cube(experiment->directory)
                                : NULL;
    if (cube) {
        run->gaps.lacks_trace = trace_error;
        run->gaps.trace_error = trace_error ? g_strdup(trace_error->message) : NULL;
        return open_cube(run, cube, error);
    }
    if (!experiment->summaries && !run->trace)
        return cause ? fail(error, "%s", cause->message)
                     : fail(error,
                            "%s is not an experiment: it has no " ANCHOR_FILE ", no " SUMMARY_FILE
                            " and no profile" CUBE_SUFFIX,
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

/* Nothing is saved beside it, where another run's results may be. */
static bool open_lone_cube(struct experiment *experiment, const char *path, GError **error)
{
    g_autofree char *directory = g_steal_pointer(&experiment->directory);
    if (!open_cube(experiment->run, path, error))
        return false;
    if (!*experiment->run->program)
        name_after(experiment->run,
                   g_str_has_suffix(path, "profile" CUBE_SUFFIX) ? directory : path);
    return true;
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
    if (!is_directory && experiment_is_cube(path))
        return open_lone_cube(experiment, path, error);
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
