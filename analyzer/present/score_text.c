#include "analyzer/present/score_text.h"

#include "analyzer/explain/words.h"
#include "analyzer/present/layout.h"

static void add_row(struct table *table, const struct estimates *estimates,
                    const struct score_row *row)
{
    const char *mark = !estimates->has_filter ? "" : row->is_excluded ? "+" : "-";
    g_autofree char *seconds = g_strdup_printf("%.2f", row->seconds);
    g_autofree char *share =
        g_strdup_printf("%.1f", 100 * row->seconds / MAX(estimates->seconds, 1e-12));
    g_autofree char *each =
        g_strdup_printf("%.2f", 1e6 * row->seconds / (double)MAX(row->visits, 1));
    const char *class = score_class_names[row->class];
    g_autofree char *name = row->region ? region_short_name(row->region) : g_strdup(class);
    bool is_timed = score_row_is_timed(row);
    table_add(table, mark, class, number_text(row->max_buffer_bytes).text,
              number_text(row->visits).text, is_timed ? seconds : "-", is_timed ? share : "-",
              is_timed ? each : "-", name);
}

static int compare_classes(const void *left, const void *right)
{
    const struct score_row *first = left;
    const struct score_row *second = right;
    if (first->is_excluded != second->is_excluded)
        return first->is_excluded - second->is_excluded;
    return COMPARE(second->max_buffer_bytes, first->max_buffer_bytes);
}

static bool has_shortened_function(const struct estimates *estimates)
{
    FOR_EACH_IN (const struct score_row, row, estimates->regions)
        if (row->region->type == TYPE_USER && row->region->label.name &&
            !g_str_equal(row->region->label.name, row->region->name))
            return true;
    return false;
}

/* Only the functions that lead to no MPI call can go. */
static bool filter_would_help(const struct estimates *estimates)
{
    enum { SMALL_BYTES = 1 << 20 };
    uint64_t bytes = estimates->classes[SCORE_USR].max_buffer_bytes;
    return bytes > SMALL_BYTES && bytes > estimates->max_buffer_bytes / 10;
}

GString *score_text(const struct run *run, const struct estimates *estimates, bool by_region)
{
    GString *text = g_string_new("");
    struct phrase memory = setting_text(estimates->memory_bytes);
    g_string_printf(
        text,
        "Estimated aggregate size of event trace:                   %s\n"
        "Estimated requirements for largest trace buffer (max_buf): %s\n"
        "Estimated memory requirements (WAITLINE_MEMORY):           %s\n"
        "(hint: When tracing, set WAITLINE_MEMORY=%s to avoid flushes%s.\n"
        " As in settings, 1kB is 1,024 bytes here.)\n\n",
        setting_text(estimates->trace_bytes).text, setting_text(estimates->max_buffer_bytes).text,
        memory.text, memory.text,
        filter_would_help(estimates)
            ? ", or reduce the\n requirements with a filter; `waitline score -g` writes one"
            : "");
    struct table table;
    table_init(&table, "rrrrrrrl");
    table_add(&table, "flt", "type", "max_buf[B]", "visits", "time[s]", "time[%]", "time/visit[us]",
              "region");
    g_autoptr(GArray) classes = g_array_new(false, false, sizeof(struct score_row));
    g_array_append_vals(classes, estimates->classes, SCORE_CLASSES);
    g_array_sort(classes, compare_classes);
    FOR_EACH_IN (const struct score_row, row, classes)
        if (row->visits || row->class == SCORE_ALL ||
            (row->class == SCORE_FLT && estimates->has_filter))
            add_row(&table, estimates, row);
    if (by_region) {
        table_add(&table, "", "", "", "", "", "", "", "");
        FOR_EACH_IN (const struct score_row, row, estimates->regions)
            add_row(&table, estimates, row);
    }
    table_finish(&table, text, "");
    if (by_region && has_shortened_function(estimates))
        append_paragraph(g_string_append_c(text, '\n'), "",
                         "These names are shortened. A filter matches the full ones, which "
                         "`waitline score --format json` has.");
    if (run->throttled->len) {
        g_autofree char *note =
            g_strdup_printf("%s throttled, and counted only up to that point, as in a trace with "
                            "WAITLINE_THROTTLE=on. To size a trace without "
                            "throttling, score a profile without it.",
                            count_of(run->throttled->len, "function").text);
        append_paragraph(g_string_append_c(text, '\n'), "", note);
    }
    if (!run->is_complete)
        append_paragraph(
            g_string_append_c(text, '\n'), "",
            "The run is incomplete: these figures cover it only up to where it stopped.");
    return text;
}
