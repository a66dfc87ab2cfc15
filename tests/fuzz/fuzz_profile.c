/* Fuzzes what the analyzer makes of a rank's summary. The input is sealed first, to be let in. */

#include <sys/mman.h>
#include <unistd.h>

#include "analyzer/explain/explain.h"
#include "analyzer/pipeline/pipeline.h"
#include "analyzer/read/summary_contents.h"

/* A job may really be larger, but then every run of the target would be slow. */
enum { MOST_RANKS = 8 };

static GBytes *map_sealed(const struct summary *state)
{
    g_autoptr(GByteArray) sealed = g_byte_array_new();
    summary_seal(state, sealed);
    int file = memfd_create("summary", 0);
    g_assert_true(write(file, sealed->data, sealed->len) == sealed->len);
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(file, false, NULL);
    close(file);
    return g_mapped_file_get_bytes(mapping);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    store_init(1 << 20);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(Summary) state = summary_from_state(bytes, size, NULL);
    if (!state || state->process->size > MOST_RANKS)
        return 0;
    g_autoptr(GBytes) file = map_sealed(state);
    g_autoptr(Experiment) experiment = experiment_create();
    experiment->summaries = summaries_create(file, "input", experiment->run, NULL);
    g_assert_nonnull(experiment->summaries);
    summary_contents_read(experiment->summaries, experiment->run);
    g_autoptr(Analysis) analysis =
        analyse(experiment, pass_table, &(struct analysis_request){.window = WHOLE_RUN}, NULL);
    g_assert_nonnull(analysis);
    explanation_destroy(explain(analysis));
    return 0;
}
