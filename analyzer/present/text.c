#include "analyzer/present/text.h"

#include <math.h>

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/headline.h"
#include "analyzer/explain/paths.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/function_tables.h"
#include "analyzer/present/layout.h"
#include "analyzer/present/rows.h"

void append_findings(GString *text, const struct explanation *explanation)
{
    if (explanation->outlook->len)
        append_paragraph(g_string_append_c(text, '\n'), "", explanation->outlook->str);
    for (unsigned index = 0; index < explanation->findings->len; index++) {
        const struct finding *finding = explanation->findings->pdata[index];
        g_autofree char *lead = g_strdup_printf("%u. ", index + 1);
        g_autofree char *indent = g_strnfill(strlen(lead), ' ');
        g_string_append_c(text, '\n');
        append_paragraph(text, lead, finding->headline);
        FOR_EACH (const char, detail, finding->details)
            append_paragraph(text, indent, detail);
        if (finding->next_step)
            append_paragraph(text, indent, finding->next_step);
    }
}

void append_notes(GString *text, const struct explanation *explanation)
{
    if (explanation->notes.all->len)
        g_string_append(text, "\nNotes\n");
    FOR_EACH (const char, note, explanation->notes.all)
        append_paragraph(text, "  - ", note);
}

char *efficiency_text(const struct efficiency *efficiency)
{
    if (isnan(efficiency->parallel))
        return g_strdup("not measured");
    GString *text = g_string_new("");
    g_string_printf(text, "parallel %s", percent_text(efficiency->parallel).text);
    if (isnan(efficiency->mpi))
        return g_string_free(g_string_append(text, ", of the OpenMP threads"), false);
    if (!isnan(efficiency->openmp))
        g_string_append_printf(text, " = OpenMP %s x MPI %s; MPI",
                               percent_text(efficiency->openmp).text,
                               percent_text(efficiency->mpi).text);
    g_string_append_printf(text, " = load balance %s x communication %s",
                           percent_text(efficiency->load_balance).text,
                           percent_text(efficiency->communication).text);
    if (!isnan(efficiency->transfer))
        g_string_append_printf(text, " (serialisation %s x transfer %s)",
                               percent_text(efficiency->serialisation).text,
                               percent_text(efficiency->transfer).text);
    return g_string_free(text, false);
}

static void append_waits(GString *text, const struct analysis *analysis)
{
    g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked));
    FOR_EACH (const struct node, node, analysis->run->tree.nodes)
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            if (metrics[metric].class == CLASS_WAIT &&
                analysis->totals->nodes[node->id].sums[metric] > 0)
                g_array_append_vals(ranking,
                                    &(struct ranked){node,
                                                     analysis->totals->nodes[node->id].sums[metric],
                                                     metrics[metric].words},
                                    1);
    rankings_sort(ranking);
    unsigned count = count_notable(analysis, ranking, MOST_ROWS);
    if (!count)
        return;
    g_string_append(text, "\nWaiting by call path (all ranks together)\n");
    struct table table;
    table_init(&table, "rll");
    for (unsigned index = 0; index < count; index++) {
        const struct ranked *wait = &g_array_index(ranking, struct ranked, index);
        g_autofree char *path = path_text(&analysis->run->tree, wait->item, 2);
        table_add(&table, seconds_text(wait->weight).text, wait->name, path);
    }
    table_finish(&table, text, "  ");
    append_rest(text, ranking->len, count, "smaller wait", "--format csv");
}

/* Without a trace, there are no waits to show the lines of the calls. */
static void append_calls(GString *text, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    g_autoptr(GArray) ranking = LIST_OF(ranked);
    FOR_EACH (const struct node, node, run->trace ? NULL : run->tree.nodes) {
        double seconds = analysis->totals->nodes[node->id].sums[METRIC_TIME];
        if (node->region->type == TYPE_MPI && !node_is_within(node, TRAITS_STARTUP) && seconds > 0)
            g_array_append_vals(ranking, &(struct ranked){node, seconds, node->region->name}, 1);
    }
    rankings_sort(ranking);
    unsigned count = count_notable(analysis, ranking, MOST_ROWS);
    if (!count)
        return;
    g_string_append(text, "\nTime in MPI by call path (all ranks together)\n");
    struct table table;
    table_init(&table, "rl");
    for (unsigned index = 0; index < count; index++) {
        const struct ranked *call = &g_array_index(ranking, struct ranked, index);
        g_autofree char *path = path_text(&run->tree, call->item, 2);
        table_add(&table, seconds_text(call->weight).text, path);
    }
    table_finish(&table, text, "  ");
    append_rest(text, ranking->len, count, "smaller call", "--table calls");
}

static void append_throttled(GString *text, const struct analysis *analysis)
{
    if (!analysis->run->throttled->len)
        return;
    g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked));
    FOR_EACH_IN (const struct throttled, entry, analysis->run->throttled)
        g_array_append_vals(ranking,
                            &(struct ranked){entry, (double)entry->calls, entry->region->name}, 1);
    rankings_sort(ranking);
    g_string_append(text, "\nThrottled: too small and frequent to record; their time counts as "
                          "their callers' on all ranks\n");
    struct table table;
    table_init(&table, "rrrl");
    table_add(&table, "after calls", "per call", "ranks", "function");
    for (unsigned index = 0; index < MIN(ranking->len, MOST_FUNCTIONS); index++) {
        const struct throttled *entry = g_array_index(ranking, struct ranked, index).item;
        g_autofree char *name = place_text(entry->region);
        table_add(&table, number_text(entry->calls / MAX(entry->ranks, 1)).text,
                  seconds_text(entry->seconds / (double)MAX(entry->calls, 1)).text,
                  number_text(entry->ranks).text, name);
    }
    table_finish(&table, text, "  ");
    append_rest(text, ranking->len, MOST_FUNCTIONS, "more function", "--format json");
}

static char *rate_text(const struct file_total *file, enum io_direction direction)
{
    if (!file->sum.bytes[direction] || file->longest[direction] <= 0)
        return g_strdup("-");
    return g_strdup_printf(
        "%s/s", bytes_text((double)file->sum.bytes[direction] / file->longest[direction]).text);
}

static void append_files(GString *text, const struct analysis *analysis)
{
    g_autoptr(GArray) files = rank_files(analysis);
    if (!files->len)
        return;
    g_string_append(text, "\nFiles (all ranks together; times are the slowest rank's)\n");
    struct table table;
    table_init(&table, "rrrrrrrl");
    table_add(&table, "read", "at", "written", "at", "calls", "time", "rank", "file");
    for (unsigned index = 0; index < MIN(files->len, MOST_ROWS); index++) {
        const struct file_total *file = &g_array_index(files, struct file_total, index);
        g_autofree char *read_rate = rate_text(file, IO_READ);
        g_autofree char *write_rate = rate_text(file, IO_WRITE);
        g_autofree char *rank = g_strdup_printf("%u", file->slowest_rank);
        table_add(&table, bytes_text((double)file->sum.bytes[IO_READ]).text, read_rate,
                  bytes_text((double)file->sum.bytes[IO_WRITE]).text, write_rate,
                  number_text(file->sum.calls[IO_READ] + file->sum.calls[IO_WRITE]).text,
                  seconds_text(file->slowest_seconds).text, rank, file->sum.path);
    }
    table_finish(&table, text, "  ");
    append_rest(text, files->len, MOST_ROWS, "more file", "--format csv --table files");
}

static void append_usage(GString *text, const struct analysis *analysis)
{
    struct usage_total total = usage_total(analysis);
    if (!total.largest)
        return;
    g_autofree char *words = g_strdup_printf(
        "%s a rank on average, at most %s (rank %u), and %s of the fullest node. CPU use is %s of "
        "a core a rank.",
        bytes_text(total.mean_bytes).text,
        bytes_text((double)total.largest->peak_resident_bytes).text, total.largest->rank,
        percent_text(total.node_share).text, percent_text(total.cpu_share).text);
    append_paragraph(text, "Memory:     ", words);
}

GString *analysis_text(const struct explanation *explanation)
{
    const struct analysis *analysis = explanation->analysis;
    GString *text = g_string_new("");
    g_autofree char *headline = explain_headline(analysis);
    append_paragraph(text, "", headline);
    append_findings(text, explanation);
    append_notes(text, explanation);
    append_functions(text, analysis);
    append_waits(text, analysis);
    append_calls(text, analysis);
    append_throttled(text, analysis);
    append_samples(text, analysis);
    append_files(text, analysis);
    g_autofree char *efficiency = efficiency_text(&analysis->breakdown.efficiency);
    g_autofree char *overhead = overhead_text(analysis->run);
    append_paragraph(g_string_append_c(text, '\n'), "Efficiency: ", efficiency);
    append_usage(text, analysis);
    append_paragraph(text, "Overhead:   ", overhead);
    return text;
}
