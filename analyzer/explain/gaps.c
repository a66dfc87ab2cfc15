#include "analyzer/explain/gaps.h"

#include "analyzer/explain/words.h"
#include "runtime/format/layout.h"

enum { MOST_CALLS_SHOWN = 20, MOST_RULES_SHOWN = 5, MOST_FILES_NAMED = 4, MOST_MESSAGES = 20 };

static int compare_texts(const void *left, const void *right)
{
    return g_utf8_collate(*(char *const *)left, *(char *const *)right);
}

static char *sorted_list(const GPtrArray *texts, const char *separator, unsigned most)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    FOR_EACH (char, text, texts)
        g_ptr_array_add(shown, text);
    g_ptr_array_sort(shown, compare_texts);
    g_autofree char *rest = g_strdup_printf("and %u more", texts->len - most);
    if (texts->len > most) {
        g_ptr_array_set_size(shown, (int)most);
        g_ptr_array_add(shown, rest);
    }
    g_ptr_array_add(shown, NULL);
    return g_strjoinv(separator, (char **)shown->pdata);
}

static void note_filters(const struct gaps *gaps, struct notes *notes)
{
    g_autofree char *calls = sorted_list(gaps->excluded_calls, ", ", MOST_CALLS_SHOWN);
    if (gaps->excluded_calls->len)
        notes_add(notes,
                  "The filter left out %s. Their time counts as their callers', and their "
                  "messages and waits are not seen.",
                  calls);
    g_autofree char *rules = sorted_list(gaps->unmatched_rules, "; ", MOST_RULES_SHOWN);
    if (gaps->unmatched_rules->len)
        notes_add(notes, "Filter rules that matched nothing: %s.", rules);
}

static void note_early_ends(const struct run *run, struct notes *notes)
{
    static const char *const causes[TRACE_END_COUNT] = {
        [TRACE_AT_LIMIT] = "at WAITLINE_MAX_TRACE",
        [TRACE_NO_SPACE] = "for lack of space",
        [TRACE_FILE_LIMIT] = "at the limit on a file's size (`ulimit -f`)",
        [TRACE_NO_MEMORY] = "for lack of memory",
    };
    for (int cause = TRACE_AT_LIMIT; cause < TRACE_END_COUNT; cause++) {
        g_autofree char *lost = ranks_text(run->gaps.lost_ranks[cause]);
        g_autofree char *cut = ranks_text(run->gaps.cut_ranks[cause]);
        if (run->gaps.lost_ranks[cause]->len)
            notes_add(notes, "Recording ended early on %s, %s.", lost, causes[cause]);
        if (run->gaps.cut_ranks[cause]->len)
            notes_add(notes,
                      "The trace of %s ends early, %s. Times, visits, bytes and imbalance "
                      "cover the whole run (%s); wait states and causes cover its first %s.",
                      cut, causes[cause], seconds_text(run->seconds).text,
                      seconds_text(run->traced_seconds).text);
    }
    g_autofree char *far = ranks_text(run->gaps.far_ranks);
    if (run->gaps.far_ranks->len)
        notes_add(notes,
                  "The records of %s may lack what had not yet left the node, often half a minute. "
                  "That can show as imbalance, and no efficiency is given.",
                  far);
}

static void note_limits(const struct run *run, struct notes *notes)
{
    static const struct {
        uint32_t flag;
        const char *text;
    } texts[] = {
        {PROCESS_EVENTS_LOST,
         "Some buffers were damaged: their events after the damage are missing."},
        {PROCESS_GROUP_LOST, "The list of a communicator's members was lost: its messages and "
                             "collectives count as those with outside processes."},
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
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        if (run->gaps.process_flags & texts[index].flag)
            notes_add(notes, "%s", texts[index].text);
    if (run->gaps.flushes)
        notes_add(notes,
                  "The trace buffers were full, and flushed, %s. WAITLINE_MEMORY=%s would have "
                  "been enough.",
                  count_of(run->gaps.flushes, "time").text,
                  setting_text(run->gaps.unflushed_bytes).text);
}

static void note_missing_parts(const struct gaps *gaps, struct notes *notes)
{
    const char *cause = gaps->trace_error ? gaps->trace_error : gaps->summary_error;
    if (gaps->lacks_trace)
        notes_warn(notes, "The trace is left out: %s.", cause ? cause : ANCHOR_FILE " is missing");
    if (gaps->lacks_summaries)
        (gaps->summary_error ? notes_warn : notes_add)(
            notes,
            "The trace alone is used, since %s. Throttling, files, memory and samples "
            "are not known.",
            gaps->summary_error ? gaps->summary_error
                                : "there is no whole " SUMMARY_FILE " beside it");
}

static void note_damage(const struct gaps *gaps, struct notes *notes, enum damage damage,
                        const char *outcome)
{
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GString) files = g_string_new("");
    FOR_EACH_IN (const struct damaged_file, file, gaps->damaged_files) {
        if (file->damage != damage)
            continue;
        if (ranks->len <= MOST_FILES_NAMED)
            g_string_append_printf(files, "%s%s", ranks->len ? ", " : "",
                                   ranks->len < MOST_FILES_NAMED ? file->path : "and more");
        g_array_append_val(ranks, file->rank);
    }
    g_autofree char *who = ranks_text(ranks);
    if (ranks->len)
        notes_warn(notes,
                   "The trace files of %s are missing or damaged (%s). %s. The critical path "
                   "and the delay costs are left out, as are waits for the lost events.",
                   who, files->str, outcome);
}

/* Each rank may have one of its own. */
static void note_messages(const GPtrArray *messages, struct notes *notes,
                          void (*add)(struct notes *, const char *, ...), const char *ending)
{
    for (unsigned index = 0; index < MIN(messages->len, MOST_MESSAGES); index++)
        add(notes, "%s%s", (const char *)messages->pdata[index], ending);
    if (messages->len > MOST_MESSAGES)
        add(notes, "That leaves out %s of the kind.",
            count_of(messages->len - MOST_MESSAGES, "more message").text);
}

void explain_gaps(const struct run *run, struct notes *notes)
{
    const struct gaps *gaps = &run->gaps;
    note_messages(gaps->writer_messages, notes, notes_warn, "");
    note_messages(gaps->runtime_messages, notes, notes_add, ".");
    if (gaps->summary_part_error)
        notes_warn(notes, "Part of %s cannot be read: %s.", gaps->summary_path,
                   gaps->summary_part_error);
    note_filters(gaps, notes);
    note_early_ends(run, notes);
    note_limits(run, notes);
    note_missing_parts(gaps, notes);
    if (gaps->stored_window)
        notes_warn(notes, "This file holds only a part of its run: %s.", gaps->stored_window);
    if (gaps->lacks_visits)
        notes_warn(notes,
                   "The file has no visits. They show as 0, and so do the sizes of a trace.");
    note_damage(gaps, notes, DAMAGE_PARTIAL, "Their events were read as far as they go");
    note_damage(gaps, notes, DAMAGE_TOTAL,
                "They fail their checksums, so none of their events is used");
}
