/*
 * Fuzzes recovery from end to end, through files, and so slowly. The input is a rank's state file,
 * then a mark, then its buffer. What is accepted goes through the writer and the analyzer.
 */
#include <glib/gstdio.h>
#include <stdlib.h>

#include "analyzer/explain/explain.h"
#include "analyzer/pipeline/pipeline.h"
#include "analyzer/present/html.h"
#include "analyzer/present/text.h"
#include "runtime/format/layout.h"
#include "runtime/support/removal.h"
#include "runtime/writer/otf2_errors.h"

#define MARK "BUFFER FOLLOWS"

/* A job may really be this large, but then every run of the target would be slow. */
enum { MOST_RANKS = 8 };

static void put_file(const char *folder, const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static void report_on(const char *folder)
{
    g_autoptr(Experiment) experiment = experiment_create();
    struct analysis_request request = {FOR_METRICS | FOR_CAUSES | FOR_TIMELINE, WHOLE_RUN,
                                       .repairs_clocks = true};
    g_autoptr(Analysis) analysis = experiment_open(experiment, folder, NULL)
                                       ? analyse(experiment, pass_table, &request, NULL)
                                       : NULL;
    if (!analysis)
        return;
    g_autoptr(Explanation) explanation = explain(analysis);
    g_autoptr(Overview) overview = overview_create(explanation);
    g_string_free(analysis_text(explanation), true);
    g_autoptr(Explorer) explorer =
        explorer_create(explanation, (struct explorer_options){.ranks = ""});
    g_string_free(report_html(explorer, overview), true);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    otf2_errors_capture();
    workers_set_count(1);
    const uint8_t *mark = memmem(bytes, size, MARK, strlen(MARK));
    size_t state_size = mark ? (size_t)(mark - bytes) : size;
    g_autoptr(Summary) state = summary_from_state(bytes, state_size, NULL);
    if (!state || state->process->size > MOST_RANKS)
        return 0;
    g_autofree char *folder = g_dir_make_tmp("waitline-fuzz-XXXXXX", NULL);
    g_autofree char *raw = g_build_filename(folder, RAW_DIRECTORY, NULL);
    g_mkdir(raw, 0700);
    put_file(folder, IDENTITY_FILE, IDENTITY_PREFIX "0\n", strlen(IDENTITY_PREFIX "0\n"));
    put_file(raw, "0." STATE_SUFFIX, bytes, state_size);
    if (mark)
        put_file(raw, "0." BUFFER_SUFFIX, mark + strlen(MARK), size - state_size - strlen(MARK));
    store_init(1 << 20);
    report_on(folder);
    store_deinit();
    remove_tree(folder);
    g_free(otf2_error_take());
    return 0;
}
