#include "analyzer/read/summaries.h"

#include <math.h>

#include "analyzer/explain/words.h"
#include "runtime/format/events.h"

enum { MOST_RULES_SHOWN = 5 };

/* What is said once for all ranks. */
struct survey {
    struct analysis *analysis;
    GHashTable *hosts;
    GHashTable *excluded_calls;
    GHashTable *unmatched_rules; /* how many of the lists have each */
    unsigned rule_lists;
    uint32_t any_flags;
    GArray *cut_ranks[TRACE_END_COUNT];  /* by cause: those whose trace ended early */
    GArray *lost_ranks[TRACE_END_COUNT]; /* those whose profile did too */
    uint64_t most_chunks;
};

struct region *summary_region(const struct summary *summary, uint32_t id, struct calltree *tree)
{
    static const struct region classes[REGION_KIND_COUNT] = {
        [REGION_MPI] = {.type = TYPE_MPI},
        [REGION_OMP_PARALLEL] = {.type = TYPE_OMP, .traits = TRAIT_PARALLEL},
        [REGION_OMP_BARRIER] = {.type = TYPE_OMP, .traits = TRAIT_TEAM_BARRIER},
        [REGION_OMP_IMPLICIT_BARRIER] = {.type = TYPE_OMP, .traits = TRAIT_TEAM_BARRIER},
        [REGION_OMP_CRITICAL] = {.type = TYPE_OMP},
        [REGION_OMP_TASK] = {.type = TYPE_OMP},
        [REGION_OMP_TASKWAIT] = {.type = TYPE_OMP},
        [REGION_IO] = {.type = TYPE_IO},
        [REGION_CALLER] = {.traits = TRAIT_CALLER},
        [REGION_CALL_SITE] = {.traits = TRAIT_CALLER},
        [REGION_FLUSH] = {.type = TYPE_TOOL},
    };
    const struct region_record *record = summary_get(summary, RECORD_REGION, id);
    const struct name_record *name = summary_get(summary, RECORD_NAME, id);
    if (!record || !name)
        return NULL;
    struct region model = classes[record->kind];
    model.traits |= (record->flags & REGION_THROTTLED ? TRAIT_THROTTLED : 0) |
                    (record->flags & REGION_INLINED ? TRAIT_INLINED : 0);
    model.line = name->line;
    model.name = (char *)name->text;
    model.linkage = (char *)next_string(model.name);
    model.file = (char *)next_string(model.linkage);
    return calltree_region(tree, &model);
}

static void count_rules(struct survey *survey, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    survey->rule_lists++;
    for (char **line = lines; *line; line++) {
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(survey->unmatched_rules, *line));
        if (**line && count == survey->rule_lists - 1)
            g_hash_table_insert(survey->unmatched_rules, g_strdup(*line),
                                GUINT_TO_POINTER(count + 1));
    }
}

static void survey_texts(struct survey *survey, const struct summary *summary)
{
    FOR_EACH (const struct text_record, text, summary->records[RECORD_TEXT]) {
        if (text->role == TEXT_EXCLUDED_CALL)
            g_hash_table_add(survey->excluded_calls, g_strdup(text->text));
        else if (text->role == TEXT_UNMATCHED_RULES)
            count_rules(survey, text->text);
        else if (text->role == TEXT_NOTICE)
            analysis_note(survey->analysis, "%s.", text->text);
    }
}

static void survey_first(struct run_facts *run, const struct summary *summary)
{
    g_free(run->program);
    g_free(run->command);
    run->program = g_utf8_make_valid(summary_text(summary, TEXT_PROGRAM), -1);
    run->command = g_utf8_make_valid(summary_text(summary, TEXT_COMMAND), -1);
    run->is_ours = true;
    run->memory_bytes = summary->process->memory_bytes;
    run->sample_hz = summary->process->sample_hz;
    run->start_unix_seconds = (int64_t)(summary->process->start.wall_ns / 1000000000);
}

static enum trace_end cause_of_loss(const struct process_record *process)
{
    return process->flags & PROCESS_AT_FILE_LIMIT   ? TRACE_FILE_LIMIT
           : process->flags & PROCESS_OUT_OF_MEMORY ? TRACE_NO_MEMORY
                                                    : TRACE_NO_SPACE;
}

static void survey_rank(struct survey *survey, const struct summary *summary)
{
    struct analysis *analysis = survey->analysis;
    struct run_facts *run = &analysis->run;
    const struct process_record *process = summary->process;
    if (!run->is_ours)
        survey_first(run, summary);
    analysis_set_rank_count(analysis, process->size);
    survey->any_flags |= process->flags;
    survey->most_chunks =
        MAX(survey->most_chunks, process->chunks + summary->records[RECORD_THREAD]->len);
    run->is_complete &= summary_is_complete(summary);
    if (g_hash_table_add(survey->hosts, g_strdup(process->host)))
        g_ptr_array_add(run->hosts, g_utf8_make_valid(process->host, -1));
    double rate = summary_ticks_per_second(summary);
    run->seconds =
        MAX(run->seconds, (double)(summary_end_ticks(summary) - process->start.ticks) / rate);
    if (process->mode == MODE_TRACE && process->trace_end != TRACE_WHOLE &&
        process->trace_end < TRACE_END_COUNT) {
        double traced = (double)(trace_end_ticks(summary) - process->start.ticks) / rate;
        run->traced_seconds =
            run->traced_seconds > 0 ? MIN(run->traced_seconds, traced) : MAX(traced, 1e-9);
        g_array_append_val(survey->cut_ranks[process->trace_end], process->rank);
    }
    if (process->flags & PROCESS_STATE_LOST)
        g_array_append_val(survey->lost_ranks[cause_of_loss(process)], process->rank);
    analysis->tallies[TALLY_FLUSHES] += process->flushes;
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION])
        summary_region(summary, region->id, &analysis->tree);
    survey_texts(survey, summary);
}

static int compare_texts(const void *left, const void *right)
{
    return g_utf8_collate(*(char *const *)left, *(char *const *)right);
}

/* The keys whose value is `wanted`, or all if that is 0, as a sorted list; NULL if there are none.
 */
static char *list_keys(GHashTable *table, unsigned wanted, const char *separator, unsigned most)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    GHashTableIter at;
    g_hash_table_iter_init(&at, table);
    for (void *key, *value; g_hash_table_iter_next(&at, &key, &value);)
        if (!wanted || GPOINTER_TO_UINT(value) == wanted)
            g_ptr_array_add(keys, key);
    g_ptr_array_sort(keys, compare_texts);
    unsigned count = keys->len;
    g_autofree char *rest = g_strdup_printf("and %u more", count - most);
    if (count > most) {
        g_ptr_array_set_size(keys, (int)most);
        g_ptr_array_add(keys, rest);
    }
    g_ptr_array_add(keys, NULL);
    return count ? g_strjoinv(separator, (char **)keys->pdata) : NULL;
}

static void note_filters(const struct survey *survey)
{
    g_autofree char *calls = list_keys(survey->excluded_calls, 0, ", ", 20);
    if (calls)
        analysis_note(survey->analysis,
                      "The filter left out %s. Their time counts as their callers', and their "
                      "messages and waits are not seen.",
                      calls);
    g_autofree char *rules =
        survey->rule_lists
            ? list_keys(survey->unmatched_rules, survey->rule_lists, "; ", MOST_RULES_SHOWN)
            : NULL;
    if (rules)
        analysis_note(survey->analysis, "Filter rules that matched nothing: %s.", rules);
}

static void note_early_ends(const struct survey *survey)
{
    static const char *const causes[TRACE_END_COUNT] = {
        [TRACE_AT_LIMIT] = "at WAITLINE_MAX_TRACE",
        [TRACE_NO_SPACE] = "for lack of space",
        [TRACE_FILE_LIMIT] = "at the limit on a file's size (`ulimit -f`)",
        [TRACE_NO_MEMORY] = "for lack of memory",
    };
    struct analysis *analysis = survey->analysis;
    for (int cause = TRACE_AT_LIMIT; cause < TRACE_END_COUNT; cause++) {
        g_autofree char *lost = ranks_text(survey->lost_ranks[cause]);
        g_autofree char *cut = ranks_text(survey->cut_ranks[cause]);
        if (survey->lost_ranks[cause]->len)
            analysis_note(analysis, "Recording ended early on %s, %s.", lost, causes[cause]);
        if (survey->cut_ranks[cause]->len)
            analysis_note(analysis,
                          "The trace of %s ends early, %s. Times, visits, bytes and imbalance "
                          "cover the whole run (%s); wait states and causes cover its first %s.",
                          cut, causes[cause], seconds_text(analysis->run.seconds).text,
                          seconds_text(analysis->run.traced_seconds).text);
    }
}

static void note_limits(const struct survey *survey)
{
    static const struct {
        uint32_t flag;
        const char *text;
    } notes[] = {
        {PROCESS_EVENTS_LOST,
         "Some buffers were damaged: their events after the damage are missing."},
        {PROCESS_PATHS_CAPPED,
         "There were too many call paths: the later ones stand under \"(other call paths)\"."},
        {PROCESS_MPI_BYPASSED,
         "The program's MPI calls did not reach Waitline, and count as their callers' time."},
        {PROCESS_PAUSED_ONCE,
         "Recording was paused for part of the run. All figures cover the recorded part only."},
        {PROCESS_WINDOW_CLOSED,
         "Recording ended at WAITLINE_STOP_AFTER, while the program ran on."},
        {PROCESS_SAMPLED_BY_TIMER, "perf events were not available, so samples were taken by a "
                                   "timer, at the kernel's tick rate at most."},
    };
    struct analysis *analysis = survey->analysis;
    for (size_t index = 0; index < G_N_ELEMENTS(notes); index++)
        if (survey->any_flags & notes[index].flag)
            analysis_note(analysis, "%s", notes[index].text);
    if (analysis->tallies[TALLY_FLUSHES])
        analysis_note(analysis,
                      "The trace buffers were full, and flushed, %s. WAITLINE_MEMORY=%s would have "
                      "been enough.",
                      count_of(analysis->tallies[TALLY_FLUSHES], "time").text,
                      setting_text(survey->most_chunks * CHUNK_BYTES).text);
}

static void survey_init(struct survey *survey, struct analysis *analysis)
{
    *survey = (struct survey){
        .analysis = analysis,
        .hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .excluded_calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unmatched_rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (int cause = 0; cause < TRACE_END_COUNT; cause++) {
        survey->cut_ranks[cause] = g_array_new(false, false, sizeof(uint32_t));
        survey->lost_ranks[cause] = g_array_new(false, false, sizeof(uint32_t));
    }
}

static void survey_deinit(struct survey *survey)
{
    g_hash_table_unref(survey->hosts);
    g_hash_table_unref(survey->excluded_calls);
    g_hash_table_unref(survey->unmatched_rules);
    for (int cause = 0; cause < TRACE_END_COUNT; cause++) {
        g_array_unref(survey->cut_ranks[cause]);
        g_array_unref(survey->lost_ranks[cause]);
    }
}

static void conclude(const struct survey *survey)
{
    struct run_facts *run = &survey->analysis->run;
    run->is_running = survey->any_flags & PROCESS_RUNNING;
    run->is_windowed = survey->any_flags & (PROCESS_PAUSED_ONCE | PROCESS_WINDOW_CLOSED);
    run->has_hooks = survey->any_flags & PROCESS_HAS_HOOKS;
    run->watched_io = survey->any_flags & PROCESS_IO_WATCHED;
    note_filters(survey);
    note_early_ends(survey);
    note_limits(survey);
}

static void index_ranks(struct summaries *summaries, struct survey *survey, GError **first_error)
{
    size_t size;
    const char *bytes = g_bytes_get_data(summaries->file, &size);
    size_t offset = 0;
    do {
        size_t used;
        g_autoptr(Summary) summary = summary_from_sealed(bytes ? bytes + offset : "", size - offset,
                                                         &used, *first_error ? NULL : first_error);
        if (summary) {
            const struct process_record *process = summary->process;
            while (summaries->offsets->len <= process->rank)
                g_array_append_vals(summaries->offsets, &(size_t){SIZE_MAX}, 1);
            g_array_index(summaries->offsets, size_t, process->rank) = offset;
            summaries->first_wall_ns = MIN(summaries->first_wall_ns, process->start.wall_ns);
            survey_rank(survey, summary);
        }
        offset += used;
    } while (offset < size);
    summaries->is_whole = !*first_error;
}

struct summaries *summaries_create(GBytes *file, const char *path, struct analysis *analysis,
                                   GError **error)
{
    g_autoptr(Summaries) summaries = g_new(struct summaries, 1);
    *summaries = (struct summaries){g_bytes_ref(file), g_array_new(false, false, sizeof(size_t)),
                                    false, UINT64_MAX};
    __attribute__((cleanup(survey_deinit))) struct survey survey;
    survey_init(&survey, analysis);
    g_autoptr(GError) cause = NULL;
    index_ranks(summaries, &survey, &cause);
    if (!summaries->offsets->len) {
        fail(error, "cannot read %s: %s", path, cause->message);
        return NULL;
    }
    if (cause)
        analysis_warn(analysis, "Part of %s cannot be read: %s.", path, cause->message);
    conclude(&survey);
    return g_steal_pointer(&summaries);
}

void summaries_destroy(struct summaries *summaries)
{
    g_bytes_unref(summaries->file);
    g_array_unref(summaries->offsets);
    g_free(summaries);
}

struct summary *summaries_load(const struct summaries *summaries, uint32_t rank)
{
    size_t offset =
        rank < summaries->offsets->len ? g_array_index(summaries->offsets, size_t, rank) : SIZE_MAX;
    if (offset == SIZE_MAX)
        return NULL;
    size_t size;
    const char *bytes = g_bytes_get_data(summaries->file, &size);
    return summary_from_sealed(bytes + offset, size - offset, &(size_t){0}, NULL);
}
