#include "analyzer/present/text.h"

#include <math.h>

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/episodes.h"
#include "analyzer/explain/headline.h"
#include "analyzer/explain/paths.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/counter_tables.h"
#include "analyzer/present/energy_text.h"
#include "analyzer/present/function_tables.h"
#include "analyzer/present/gpu_tables.h"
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

char *efficiency_text(const struct analysis *analysis)
{
    const struct efficiency *efficiency = &analysis->breakdown.efficiency;
    if (analysis_is_serial(analysis) &&
        (analysis->run->is_ours || run_rank(analysis->run, 0)->thread_count == 1))
        return g_strdup("not measured, since nothing runs in parallel");
    if (analysis_is_serial(analysis) || isnan(efficiency->parallel))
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
    append_title(text, analysis, "Waiting by call path", NULL);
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
    FOR_EACH (const struct node, node, run_has_waits(run) ? NULL : run->tree.nodes) {
        double seconds = analysis->totals->nodes[node->id].sums[METRIC_TIME];
        if (node->region->type == TYPE_MPI && !node_is_within(node, TRAITS_STARTUP) && seconds > 0)
            g_array_append_vals(ranking, &(struct ranked){node, seconds, node->region->name}, 1);
    }
    rankings_sort(ranking);
    unsigned count = count_notable(analysis, ranking, MOST_ROWS);
    if (!count)
        return;
    append_title(text, analysis, "Time in MPI by call path", NULL);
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
                          "their callers'\n");
    struct table table;
    table_init(&table, "rrrrl");
    table_add(&table, "after calls", "of all", "per call", "ranks", "function");
    for (unsigned index = 0; index < MIN(ranking->len, MOST_FUNCTIONS); index++) {
        const struct throttled *entry = g_array_index(ranking, struct ranked, index).item;
        g_autofree char *name = place_text(entry->region);
        uint64_t all_calls = (entry->calls_before + entry->counted_calls) / MAX(entry->ranks, 1);
        table_add(&table, number_text(entry->calls_before / MAX(entry->ranks, 1)).text,
                  entry->region->type == TYPE_MPI ? number_text(all_calls).text : "-",
                  seconds_text(entry->seconds / (double)MAX(entry->calls, 1)).text,
                  number_text(entry->ranks).text, name);
    }
    table_finish(&table, text, "  ");
    append_rest(text, ranking->len, MOST_FUNCTIONS, "more function", "--format json");
}

static struct phrase rate_text(const struct file_total *file, enum io_direction direction)
{
    struct phrase rate = {"-"};
    if (file_rate(file, direction) > 0)
        g_snprintf(rate.text, sizeof rate.text, "%s/s",
                   bytes_text(file_rate(file, direction)).text);
    return rate;
}

static void append_files(GString *text, const struct analysis *analysis)
{
    enum { NOTABLE_BYTES = 1000000 };
    g_autoptr(GArray) files = rank_files(analysis);
    struct table table;
    table_init(&table, "rrrrrrrl");
    unsigned count = 0;
    FOR_EACH_IN (const struct file_total, file, files) {
        const struct file_use *sum = &file->sum;
        if (count == MOST_ROWS || (!is_notable(analysis, file->slowest_seconds) &&
                                   sum->bytes[IO_READ] + sum->bytes[IO_WRITE] < NOTABLE_BYTES))
            continue;
        if (!count++)
            table_add(&table, "bytes read", "rate", "bytes written", "rate", "transfers", "time",
                      "rank", "file");
        g_autofree char *rank = g_strdup_printf("%u", file->slowest_rank);
        table_add(&table, number_text(sum->bytes[IO_READ]).text, rate_text(file, IO_READ).text,
                  number_text(sum->bytes[IO_WRITE]).text, rate_text(file, IO_WRITE).text,
                  number_text(sum->calls[IO_READ] + sum->calls[IO_WRITE]).text,
                  seconds_text(file->slowest_seconds).text, rank, sum->path);
    }
    bool is_alone = analysis->run->rank_count == 1;
    if (count)
        append_title(text, analysis, "Files", is_alone ? NULL : "times are the slowest rank's");
    table_finish(&table, text, "  ");
    append_rest(text, count ? files->len : 0, count, "more file", "--table files");
    if (count)
        append_paragraph(text, "  ", rate_definition(analysis->run));
}

static void append_usage(GString *text, const struct analysis *analysis)
{
    struct usage_total total = usage_total(analysis);
    if (!total.largest)
        return;
    const char *each = analysis->run->rank_count == 1 ? "" : " a rank";
    g_autofree char *rank =
        *each ? g_strdup_printf(" (rank %u)", total.largest->rank) : g_strdup("");
    g_autofree char *words = g_strdup_printf(
        "%s%s on average, at most %s%s, and %s of the %s. CPU use is %s of a core%s.",
        bytes_text(total.mean_bytes).text, each,
        bytes_text((double)total.largest->peak_resident_bytes).text, rank,
        percent_text(total.node_share).text,
        analysis->run->hosts->len == 1 ? "node" : "fullest node",
        percent_text(total.cpu_share).text, each);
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
    append_gpu_work(text, analysis);
    append_waits(text, analysis);
    append_calls(text, analysis);
    append_throttled(text, analysis);
    append_samples(text, analysis);
    append_counters(text, analysis);
    append_files(text, analysis);
    g_autofree char *efficiency = efficiency_text(analysis);
    g_autofree char *overhead = overhead_text(analysis->run);
    append_paragraph(g_string_append_c(text, '\n'), "Efficiency: ", efficiency);
    append_gpu_use(text, analysis);
    g_autofree char *steps = steps_text(analysis);
    if (steps)
        append_paragraph(text, "Steps:      ", steps);
    append_usage(text, analysis);
    append_energy(text, "Energy:     ", analysis);
    append_paragraph(text, "Overhead:   ", overhead);
    return text;
}
