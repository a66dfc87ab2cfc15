/* Fuzzes what the analyzer makes of a rank's summary. The input is sealed first, to be let in. */

#include "analyzer/analysis/pipeline.h"
#include "analyzer/explain/explain.h"
#include "analyzer/read/summary_contents.h"

/* A job may really be larger, but then every run of the target would be slow. */
enum { MOST_RANKS = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(Summary) state = summary_from_state(bytes, size, NULL);
    if (!state || state->process->size > MOST_RANKS)
        return 0;
    GByteArray *sealed = g_byte_array_new();
    summary_seal(state, sealed);
    g_autoptr(GBytes) file = g_byte_array_free_to_bytes(sealed);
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
