#include "analyzer/model/analysis.h"

#include <math.h>

#include "analyzer/model/samples.h"
#include "analyzer/model/score.h"
#include "analyzer/model/stops.h"
#include "analyzer/model/timeline.h"
#include "analyzer/model/totals.h"

static void finding_destroy(void *data)
{
    struct finding *finding = data;
    g_free(finding->headline);
    g_ptr_array_unref(finding->details);
    g_free(finding->next_step);
    g_free(finding);
}

struct analysis *analysis_create(void)
{
    struct analysis *analysis = g_new(struct analysis, 1);
    *analysis = (struct analysis){
        .run = {.program = g_strdup(""),
                .command = g_strdup(""),
                .creator = g_strdup(""),
                .hosts = g_ptr_array_new_with_free_func(g_free),
                .is_complete = true,
                .overhead_seconds = NAN},
        .ranks = LIST_OF(rank_facts),
        .values = LIST_OF(value),
        .traffic = LIST_OF(traffic),
        .blames = LIST_OF(blame),
        .clock_shifts = LIST_OF(clock_shift),
        .throttled = LIST_OF(throttled),
        .files = LIST_OF(file_use),
        .usage = LIST_OF(usage),
        .score = score_create(),
        .findings = g_ptr_array_new_with_free_func(finding_destroy),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    calltree_init(&analysis->tree);
    return analysis;
}

void analysis_destroy(struct analysis *analysis)
{
    g_free(analysis->run.program);
    g_free(analysis->run.command);
    g_free(analysis->run.creator);
    g_ptr_array_unref(analysis->run.hosts);
    FOR_EACH_IN (struct blame, blame, analysis->blames)
        g_free(blame->waiters);
    FOR_EACH_IN (struct file_use, file, analysis->files)
        g_free(file->path);
    FOR_EACH_IN (struct usage, usage, analysis->usage)
        g_array_unref(usage->points);
    GArray *lists[] = {analysis->ranks,  analysis->values,       analysis->traffic,
                       analysis->blames, analysis->clock_shifts, analysis->throttled,
                       analysis->files,  analysis->usage};
    for (size_t index = 0; index < G_N_ELEMENTS(lists); index++)
        g_array_unref(lists[index]);
    g_clear_pointer(&analysis->samples, samples_destroy);
    g_clear_pointer(&analysis->stops, stops_destroy);
    g_clear_pointer(&analysis->timeline, timeline_destroy);
    g_clear_pointer(&analysis->totals, totals_destroy);
    score_destroy(analysis->score);
    g_ptr_array_unref(analysis->findings);
    g_ptr_array_unref(analysis->notes);
    g_ptr_array_unref(analysis->warnings);
    calltree_deinit(&analysis->tree);
    g_free(analysis);
}

void analysis_set_rank_count(struct analysis *analysis, uint32_t count)
{
    for (; analysis->rank_count < count; analysis->rank_count++) {
        struct rank_facts facts = {.rank = analysis->rank_count,
                                   .init_enter = NO_TIME,
                                   .finalize_enter = NO_TIME,
                                   .last_time = NO_TIME};
        g_array_append_val(analysis->ranks, facts);
    }
}

uint32_t analysis_recorded_ranks(const struct analysis *analysis)
{
    uint32_t count = 0;
    FOR_EACH_IN (const struct rank_facts, rank, analysis->ranks)
        count += rank->is_recorded;
    return count;
}

bool analysis_has_whole_trace(const struct analysis *analysis)
{
    bool is_whole = analysis->run.has_trace &&
                    analysis->run.traced_seconds >= analysis->run.seconds &&
                    !analysis->tallies[TALLY_HIDDEN];
    FOR_EACH_IN (const struct rank_facts, rank, analysis->ranks)
        is_whole &= rank->is_recorded && !rank->damage;
    return is_whole;
}

void analysis_append(struct analysis *analysis, GArray *list, const void *element)
{
    g_mutex_lock(&analysis->lock);
    g_array_append_vals(list, element, 1);
    g_mutex_unlock(&analysis->lock);
}

void analysis_add_value(struct analysis *analysis, struct value value)
{
    if (value.amount > 0)
        analysis_append(analysis, analysis->values, &value);
}

void analysis_count(struct analysis *analysis, enum tally tally, uint64_t count)
{
    __atomic_add_fetch(&analysis->tallies[tally], count, __ATOMIC_RELAXED);
}

void analysis_note(struct analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *note = g_utf8_make_valid(text, -1);
    if (!g_ptr_array_find_with_equal_func(analysis->notes, note, g_str_equal, NULL))
        g_ptr_array_add(analysis->notes, g_steal_pointer(&note));
}

void analysis_warn(struct analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    analysis_note(analysis, "%s", text);
    g_ptr_array_add(analysis->warnings, text);
}
