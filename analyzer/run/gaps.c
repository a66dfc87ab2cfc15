#include "analyzer/run/gaps.h"

void gaps_init(struct gaps *gaps)
{
    *gaps = (struct gaps){
        .writer_messages = g_ptr_array_new_with_free_func(g_free),
        .runtime_messages = g_ptr_array_new_with_free_func(g_free),
        .excluded_calls = g_ptr_array_new_with_free_func(g_free),
        .unmatched_rules = g_ptr_array_new_with_free_func(g_free),
        .unused_metrics = g_ptr_array_new_with_free_func(g_free),
        .far_ranks = g_array_new(false, false, sizeof(uint32_t)),
        .damaged_files = LIST_OF(damaged_file),
    };
    for (int cause = 0; cause < TRACE_END_COUNT; cause++) {
        gaps->cut_ranks[cause] = g_array_new(false, false, sizeof(uint32_t));
        gaps->lost_ranks[cause] = g_array_new(false, false, sizeof(uint32_t));
    }
}

void gaps_deinit(struct gaps *gaps)
{
    g_ptr_array_unref(gaps->writer_messages);
    g_ptr_array_unref(gaps->runtime_messages);
    g_ptr_array_unref(gaps->excluded_calls);
    g_ptr_array_unref(gaps->unmatched_rules);
    for (int cause = 0; cause < TRACE_END_COUNT; cause++) {
        g_array_unref(gaps->cut_ranks[cause]);
        g_array_unref(gaps->lost_ranks[cause]);
    }
    g_ptr_array_unref(gaps->unused_metrics);
    g_array_unref(gaps->far_ranks);
    g_free(gaps->stored_window);
    g_free(gaps->summary_path);
    g_free(gaps->summary_part_error);
    g_free(gaps->summary_error);
    g_free(gaps->trace_error);
    FOR_EACH_IN (struct damaged_file, file, gaps->damaged_files)
        g_free(file->path);
    g_array_unref(gaps->damaged_files);
}
