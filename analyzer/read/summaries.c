#include "analyzer/read/summaries.h"

#include <math.h>
#include <sys/mman.h>

#include "analyzer/read/sharing.h"
#include "analyzer/read/summary_regions.h"
#include "analyzer/shuffle/cluster.h"
#include "runtime/format/events.h"

/* What is gathered over all ranks. */
struct survey {
    struct run *run;
    GHashTable *hosts;
    GHashTable *texts;           /* those that are listed, each behind its role */
    GHashTable *unmatched_rules; /* how many of the lists have each */
    unsigned rule_lists;
    uint64_t most_chunks;
};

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

static void add_once(struct survey *survey, GPtrArray *list, const struct text_record *text)
{
    if (g_hash_table_add(survey->texts, g_strdup_printf("%u %s", text->role, text->text)))
        g_ptr_array_add(list, g_strdup(text->text));
}

static void survey_texts(struct survey *survey, const struct summary *summary)
{
    struct gaps *gaps = &survey->run->gaps;
    FOR_EACH (const struct text_record, text, summary->records[RECORD_TEXT]) {
        if (text->role == TEXT_EXCLUDED_CALL)
            add_once(survey, gaps->excluded_calls, text);
        else if (text->role == TEXT_UNMATCHED_RULES)
            count_rules(survey, text->text);
        else if (text->role == TEXT_NOTICE)
            add_once(survey, gaps->runtime_messages, text);
    }
}

static void survey_first(struct run *run, const struct summary *summary)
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
    struct run *run = survey->run;
    const struct process_record *process = summary->process;
    if (!run->is_ours)
        survey_first(run, summary);
    run_set_rank_count(run, process->size);
    run->gaps.process_flags |= process->flags;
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
        run->is_trace_cut = true;
        double traced = (double)(trace_end_ticks(summary) - process->start.ticks) / rate;
        run->traced_seconds =
            run->traced_seconds > 0 ? MIN(run->traced_seconds, traced) : MAX(traced, 1e-9);
        g_array_append_val(run->gaps.cut_ranks[process->trace_end], process->rank);
    }
    if (process->flags & PROCESS_STATE_LOST)
        g_array_append_val(run->gaps.lost_ranks[cause_of_loss(process)], process->rank);
    if (process->flags & PROCESS_SEEN_FROM_AFAR)
        g_array_append_val(run->gaps.far_ranks, process->rank);
    run->gaps.flushes += process->flushes;
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION]) {
        summary_region(summary, region->id, &run->tree);
        summary_site(summary, region->id, &run->tree);
    }
    FOR_EACH (const struct place_record, place, summary->records[RECORD_INLINED])
        place_function(place, TRAIT_CALLER, &run->tree);
    sharing_prepare(summary, &run->tree);
    run->has_estimates |=
        summary->records[RECORD_STRETCH]->len && !(process->flags & PROCESS_HAS_HOOKS);
    survey_texts(survey, summary);
}

static void survey_init(struct survey *survey, struct run *run)
{
    *survey = (struct survey){
        .run = run,
        .hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unmatched_rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

static void survey_deinit(struct survey *survey)
{
    g_hash_table_unref(survey->hosts);
    g_hash_table_unref(survey->texts);
    g_hash_table_unref(survey->unmatched_rules);
}

static void conclude(const struct survey *survey)
{
    struct run *run = survey->run;
    run->is_running = run->gaps.process_flags & PROCESS_RUNNING;
    run->is_windowed = run->gaps.process_flags & (PROCESS_PAUSED_ONCE | PROCESS_WINDOW_CLOSED);
    run->has_hooks = run->gaps.process_flags & PROCESS_HAS_HOOKS;
    run->watched_io = run->gaps.process_flags & PROCESS_IO_WATCHED;
    run->gaps.unflushed_bytes = survey->most_chunks * CHUNK_BYTES;
    if (cluster_self() == 0)
        run->tallies[TALLY_FLUSHES] = run->gaps.flushes;
    GHashTableIter at;
    g_hash_table_iter_init(&at, survey->unmatched_rules);
    for (void *rule, *lists; g_hash_table_iter_next(&at, &rule, &lists);)
        if (GPOINTER_TO_UINT(lists) == survey->rule_lists)
            g_ptr_array_add(run->gaps.unmatched_rules, g_strdup(rule));
}

/* The file may be larger than memory, so what has been read does not stay resident. */
static struct summary *read_at(const struct summaries *summaries, size_t offset, size_t *used,
                               GError **error)
{
    enum { HUGE_PAGE_BYTES = 2 << 20 }; /* a fault may map so much around it */
    size_t size;
    char *bytes = (char *)g_bytes_get_data(summaries->file, &size);
    struct summary *summary = summary_from_joined(bytes ? bytes + offset : "", size - offset, used,
                                                  summaries->shared, error);
    size_t start = offset / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    start -= MIN(start, HUGE_PAGE_BYTES);
    if (bytes)
        madvise(bytes + start, MIN(offset + *used + HUGE_PAGE_BYTES, size) - start, MADV_DONTNEED);
    return summary;
}

static void index_ranks(struct summaries *summaries, struct survey *survey, GError **first_error)
{
    size_t size = g_bytes_get_size(summaries->file);
    size_t offset = 0;
    do {
        size_t used;
        g_autoptr(Summary) summary =
            read_at(summaries, offset, &used, *first_error ? NULL : first_error);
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

struct summaries *summaries_create(GBytes *file, const char *path, struct run *run, GError **error)
{
    g_autoptr(Summaries) summaries = g_new(struct summaries, 1);
    *summaries = (struct summaries){g_bytes_ref(file), g_array_new(false, false, sizeof(size_t)),
                                    shared_create(), false, UINT64_MAX};
    __attribute__((cleanup(survey_deinit))) struct survey survey;
    survey_init(&survey, run);
    g_autoptr(GError) cause = NULL;
    index_ranks(summaries, &survey, &cause);
    if (!summaries->offsets->len) {
        fail(error, "cannot read %s: %s", path, cause->message);
        return NULL;
    }
    run->gaps.summary_path = g_strdup(path);
    if (cause)
        run->gaps.summary_part_error = g_strdup(cause->message);
    conclude(&survey);
    return g_steal_pointer(&summaries);
}

void summaries_destroy(struct summaries *summaries)
{
    g_bytes_unref(summaries->file);
    g_array_unref(summaries->offsets);
    g_hash_table_unref(summaries->shared);
    g_free(summaries);
}

struct summary *summaries_load(const struct summaries *summaries, uint32_t rank)
{
    size_t offset =
        rank < summaries->offsets->len ? g_array_index(summaries->offsets, size_t, rank) : SIZE_MAX;
    return offset == SIZE_MAX ? NULL : read_at(summaries, offset, &(size_t){0}, NULL);
}
