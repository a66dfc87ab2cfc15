#include "analyzer/present/text.h"

#include <math.h>

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/headline.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/layout.h"

enum { MOST_FUNCTIONS = 25, MOST_ROWS = 10 };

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

static void append_rest(GString *text, unsigned count, unsigned shown, const char *noun,
                        const char *hint)
{
    if (count > shown)
        g_string_append_printf(text, "  ... and %s; %s has all.\n",
                               count_of(count - shown, noun).text, hint);
}

static void add_spread(struct table *table, const struct spread *time, uint32_t ranks,
                       const char *last, const struct region *region)
{
    g_autofree char *percent = g_strdup_printf("%.1f", spread_imbalance_percent(time, ranks));
    g_autofree char *rank = g_strdup_printf("%u", time->max_rank);
    g_autofree char *name = place_text(region);
    table_add(table, seconds_text(time->mean).text, seconds_text(time->max).text, rank,
              seconds_text(spread_imbalance(time)).text, percent, last, name);
}

static void append_functions(GString *text, const struct analysis *analysis)
{
    g_autoptr(GArray) ranking = rank_functions(analysis);
    g_string_append(text, "\nTime by function (exclusive, per rank)\n");
    struct table table;
    table_init(&table, "rrrrrrl");
    table_add(&table, "mean", "max", "rank", "imbalance", "imb. %", "visits", "function");
    for (unsigned index = 0; index < MIN(ranking->len, MOST_FUNCTIONS); index++) {
        const struct region *region = g_array_index(ranking, struct ranked, index).item;
        const struct total *total = &analysis->totals->regions[region->id];
        add_spread(&table, &total->time, run_recorded_ranks(analysis->run),
                   region->traits & TRAIT_CALLER
                       ? "-"
                       : number_text((uint64_t)total->sums[METRIC_VISITS]).text,
                   region);
    }
    table_finish(&table, text, "  ");
    append_rest(text, ranking->len, MOST_FUNCTIONS, "smaller function", "--format csv");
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
    if (!ranking->len)
        return;
    rankings_sort(ranking);
    g_string_append(text, "\nWaiting by call path (all ranks together)\n");
    struct table table;
    table_init(&table, "rll");
    for (unsigned index = 0; index < MIN(ranking->len, MOST_ROWS); index++) {
        const struct ranked *wait = &g_array_index(ranking, struct ranked, index);
        g_autofree char *path = node_path(wait->item, " > ", 3);
        table_add(&table, seconds_text(wait->weight).text, wait->name, path);
    }
    table_finish(&table, text, "  ");
    append_rest(text, ranking->len, MOST_ROWS, "smaller wait", "--format csv");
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

static void append_counters(GString *text, const struct samples *samples, const GArray *ranking)
{
    if (!samples->counter_names->len)
        return;
    int cycles = MAX(samples_counter(samples, "cycles"), samples_counter(samples, "cpu-cycles"));
    int instructions = samples_counter(samples, "instructions");
    g_string_append(text, "\nCounters by function (all ranks together, shared out by samples)\n");
    struct table table;
    table_init(&table, "ll");
    for (unsigned index = 0; index < MIN(ranking->len, MOST_ROWS); index++) {
        const struct region *region = g_array_index(ranking, struct ranked, index).item;
        const uint64_t *counts = samples_function(samples, region)->counters;
        g_autoptr(GString) figures = g_string_new("");
        for (unsigned counter = 0; counter < samples->counter_names->len; counter++)
            g_string_append_printf(figures, "%s%s %s", counter ? ", " : "",
                                   number_text(counts[counter]).text,
                                   (char *)samples->counter_names->pdata[counter]);
        if (cycles >= 0 && instructions >= 0 && counts[instructions])
            g_string_append_printf(figures, ", CPI %.2f",
                                   (double)counts[cycles] / (double)counts[instructions]);
        g_autofree char *name = region_short_name(region);
        table_add(&table, name, figures->str);
    }
    table_finish(&table, text, "  ");
}

static void append_lines(GString *text, const struct samples *samples)
{
    g_autoptr(GArray) lines = rank_lines(samples);
    if (lines->len)
        g_string_append(text, "\nSampled time by line (all ranks together)\n");
    struct table table;
    table_init(&table, "rrll");
    for (unsigned index = 0; index < MIN(lines->len, MOST_ROWS); index++) {
        const struct sampled_line *line = &g_array_index(lines, struct sampled_line, index);
        g_autofree char *file = g_path_get_basename(line->file);
        g_autofree char *place = g_strdup_printf("%s:%u", file, line->line);
        g_autofree char *name = region_short_name(samples->tree.regions->pdata[line->region]);
        table_add(&table, seconds_text(line->seconds).text,
                  percent_text(line->seconds / samples->seconds).text, place, name);
    }
    table_finish(&table, text, "  ");
    append_rest(text, lines->len, MOST_ROWS, "more line", "--format csv --table lines");
}

static void append_samples(GString *text, const struct analysis *analysis)
{
    const struct samples *samples = analysis->run->samples;
    g_autoptr(GArray) ranking = rank_sampled_functions(samples);
    g_string_append_printf(text,
                           "\nSampled time by function (exclusive, per rank; estimated from %s)\n",
                           count_of(samples->count, "sample").text);
    struct table table;
    table_init(&table, "rrrrrrl");
    table_add(&table, "mean", "max", "rank", "imbalance", "imb. %", "scalar/vector/memory",
              "function");
    for (unsigned index = 0; index < MIN(ranking->len, MOST_FUNCTIONS); index++) {
        const struct region *region = g_array_index(ranking, struct ranked, index).item;
        const struct sampled_function *function = samples_function(samples, region);
        const double *classes = function->classes;
        double known = classified_seconds(classes);
        g_autofree char *mix =
            known * analysis->run->sample_hz < 10
                ? g_strdup("-")
                : g_strdup_printf("%.0f/%.0f/%.0f%%", 100 * classes[INSTRUCTION_SCALAR] / known,
                                  100 * classes[INSTRUCTION_VECTOR] / known,
                                  100 * classes[INSTRUCTION_MEMORY] / known);
        add_spread(&table, &function->time, run_recorded_ranks(analysis->run), mix, region);
    }
    table_finish(&table, text, "  ");
    append_lines(text, samples);
    append_counters(text, samples, ranking);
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
    if (run_prefers_samples(analysis->run))
        append_samples(text, analysis);
    append_functions(text, analysis);
    append_waits(text, analysis);
    append_throttled(text, analysis);
    if (analysis->run->samples && !run_prefers_samples(analysis->run) &&
        analysis->run->samples->seconds > 0)
        append_samples(text, analysis);
    append_files(text, analysis);
    g_autofree char *efficiency = efficiency_text(&analysis->breakdown.efficiency);
    g_autofree char *overhead = overhead_text(analysis->run);
    append_paragraph(g_string_append_c(text, '\n'), "Efficiency: ", efficiency);
    append_usage(text, analysis);
    append_paragraph(text, "Overhead:   ", overhead);
    return text;
}
