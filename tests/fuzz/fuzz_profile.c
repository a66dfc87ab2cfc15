/* Fuzzes what the analyzer makes of a rank's summary. The input is sealed first, to be let in. */
#include "analyzer/explain/explain.h"
#include "analyzer/measure/pipeline.h"
#include "analyzer/read/profile.h"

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
    g_autoptr(Analysis) analysis = analysis_create();
    g_autoptr(Summaries) summaries = summaries_create(file, "input", analysis, NULL);
    g_assert_nonnull(summaries);
    profile_read(summaries, analysis);
    g_assert_true(pipeline_run(&(struct experiment){.summaries = summaries},
                               &(struct analysis_options){0}, analysis, NULL));
    explain(analysis);
    return 0;
}
