#include "analyzer/explain/foreign.h"

#include "analyzer/explain/words.h"

enum { MOST_METRICS_NAMED = 6 };

static void note_irregularities(const struct gaps *gaps, struct notes *notes)
{
    static const struct {
        enum omission kind;
        const char *lead;
        const char *noun;
        const char *rest;
    } texts[] = {
        {OMISSION_STREAMS, "Left out:", "accelerator stream", ", with all kernels and copies."},
        {OMISSION_INNER_WORK, "Left out:", "region",
         " within other work on a GPU's stream. The time counts as the outer work's."},
        {OMISSION_METRIC_LOCATIONS, "Left out:", "location", " with metrics only."},
        {OMISSION_OTHER_LOCATIONS, "Left out:", "location", " of an unknown type."},
        {OMISSION_REDEFINED, "The trace defines", "group",
         " of ranks again under the same id. The largest is taken."},
        {OMISSION_EARLY, "The trace has", "event",
         " before the start that it states. The time up to that start is lost."},
        {OMISSION_CROSSED, "The trace has", "leave",
         " of a region within which another is still open. Time goes to the open region that was "
         "entered last."},
        {OMISSION_UNOPENED, "Left out:", "leave", " of a region that was not open."},
        {OMISSION_UNCLOSED, "The trace has", "region",
         " with no leave. Such a region ends at its thread's last event."},
        {OMISSION_LOOSE_IO, "Left out of the files' figures:", "operation",
         " with no begin or no end."},
        {OMISSION_TASK_PATHS, "Left out:", "call path",
         " under TASKS. A task's time counts where it ran, with all that it called."},
        {OMISSION_NEGATIVE, "Counted as zero:", "value",
         " below zero or not finite, as when a counter overflows."},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        if (gaps->omitted[texts[index].kind])
            notes_add(notes, "%s %s%s", texts[index].lead,
                      count_of(gaps->omitted[texts[index].kind], texts[index].noun).text,
                      texts[index].rest);
}

static void note_records(const struct gaps *gaps, struct notes *notes)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func(g_free);
    uint64_t sums[OMITTED_OTHER + 1] = {0};
    for (int kind = 0; kind < OMISSION_COUNT; kind++) {
        sums[omissions[kind].sort] += gaps->omitted[kind];
        if (gaps->omitted[kind] && omissions[kind].sort == OMITTED_EVENT)
            g_ptr_array_add(kinds, g_strdup_printf("%s %s", number_text(gaps->omitted[kind]).text,
                                                   omissions[kind].name));
    }
    g_autofree char *list = list_text(kinds);
    if (kinds->len)
        notes_add(notes, "Left out: %s record%s.", list, sums[OMITTED_EVENT] == 1 ? "" : "s");
    g_ptr_array_set_size(kinds, 0);
    if (sums[OMITTED_REPEAT])
        g_ptr_array_add(kinds, g_strdup(count_of(sums[OMITTED_REPEAT], "record").text));
    if (sums[OMITTED_DEFINITION])
        g_ptr_array_add(kinds, g_strdup(count_of(sums[OMITTED_DEFINITION], "definition").text));
    g_autofree char *others = list_text(kinds);
    if (kinds->len)
        notes_add(notes, "Not needed for any figure: %s, which `--format json` lists.", others);
}

static void note_metrics(const struct gaps *gaps, struct notes *notes)
{
    const GPtrArray *all = gaps->unused_metrics;
    if (!all->len)
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned index = 0; index < MIN(all->len, MOST_METRICS_NAMED); index++)
        g_ptr_array_add(names, g_strdup(all->pdata[index]));
    if (all->len > names->len)
        g_ptr_array_add(names, g_strdup(count_of(all->len - names->len, "more metric").text));
    g_autofree char *list = list_text(names);
    notes_add(notes, "Left out, since they are not plain counts by call path: %s.", list);
}

void explain_foreign(const struct run *run, struct notes *notes)
{
    const struct gaps *gaps = &run->gaps;
    if (gaps->samples)
        notes_add(notes,
                  "The times of functions that have no visits, and of their callers, are estimates "
                  "from %s: each sample's stack holds until the next event.",
                  count_of(gaps->samples, "sample").text);
    note_irregularities(gaps, notes);
    note_metrics(gaps, notes);
    note_records(gaps, notes);
}
