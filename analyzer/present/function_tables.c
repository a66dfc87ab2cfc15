#include "analyzer/present/function_tables.h"

#include "analyzer/explain/words.h"
#include "analyzer/present/layout.h"
#include "analyzer/present/rows.h"

enum { MOST_CALLEES = 3, LEAST_MIX_SAMPLES = 10, LEAST_ROW_SAMPLES = 5 };

static const double LEAST_CALLEE_SHARE = 0.05;

/* One row of a table by function. */
struct row {
    const struct region *region;
    const struct spread *time;
    const char *visits;                     /* may be NULL in a table that has samples */
    const struct sampled_function *sampled; /* may be NULL */
    double seconds;                         /* on all ranks and threads */
};

static char *mix_text(const struct run *run, const struct sampled_function *function)
{
    double known = function ? classified_seconds(function->classes) : 0;
    if (!function || known * run->sample_hz < LEAST_MIX_SAMPLES)
        return g_strdup("-");
    return g_strdup_printf("%.0f/%.0f/%.0f%%", 100 * function->classes[INSTRUCTION_SCALAR] / known,
                           100 * function->classes[INSTRUCTION_VECTOR] / known,
                           100 * function->classes[INSTRUCTION_MEMORY] / known);
}

/* Its part of the mean beside it, which is that of each rank's slowest thread. */
static struct phrase cpu_text(const struct row *row)
{
    bool is_known = row->sampled && row->seconds > 0 && row->region->type != TYPE_MPI &&
                    row->region->type != TYPE_IO;
    return is_known
               ? seconds_text(row->time->mean * MIN(row->sampled->cpu_seconds / row->seconds, 1))
               : (struct phrase){"-"};
}

enum column { MEAN, CPU, MOST, RANK, IMBALANCE, PERCENT, VISITS, MIX, NAME, COLUMNS };

/* A table by function. Only several ranks have a spread. */
struct listing {
    const struct analysis *analysis;
    bool has_samples;
    char alignment[COLUMNS + 1];
    struct table table;
};

static bool has_column(const struct listing *listing, enum column column)
{
    if (column >= MOST && column <= PERCENT)
        return run_recorded_ranks(listing->analysis->run) > 1;
    return column == VISITS ? !listing->has_samples
                            : listing->has_samples || (column != CPU && column != MIX);
}

/* A cell may be NULL. */
static void add_cells(struct listing *listing, const char *const cells[COLUMNS])
{
    const char *shown[COLUMNS] = {0};
    size_t count = 0;
    for (enum column column = 0; column < COLUMNS; column++)
        if (has_column(listing, column))
            shown[count++] = cells[column] ? cells[column] : "";
    table_add(&listing->table, shown[0], shown[1], shown[2], shown[3], shown[4], shown[5], shown[6],
              shown[7]);
}

static void listing_init(struct listing *listing, const struct analysis *analysis, bool has_samples)
{
    *listing = (struct listing){analysis, has_samples};
    for (enum column column = 0; column < COLUMNS; column++)
        if (has_column(listing, column))
            listing->alignment[strlen(listing->alignment)] = column == NAME ? 'l' : 'r';
    table_init(&listing->table, listing->alignment);
    add_cells(listing, (const char *[]){has_column(listing, MOST) ? "mean" : "time", "CPU", "max",
                                        "rank", "imbalance", "imb. %", "visits",
                                        "scalar/vector/memory", "function"});
}

static void add_callees(struct listing *listing, const struct row *row)
{
    const struct analysis *analysis = listing->analysis;
    g_autoptr(GArray) callees = rank_callees(analysis->run->samples, row->region, NULL);
    for (unsigned index = 0; index < MIN(callees->len, MOST_CALLEES); index++) {
        const struct ranked *callee = &g_array_index(callees, struct ranked, index);
        double share = callee->weight / row->sampled->seconds;
        struct phrase seconds = seconds_text(share * row->time->mean);
        g_autofree char *name = region_short_name(callee->item);
        g_autofree char *label = g_strdup_printf("  of that in %s", name);
        if (share >= LEAST_CALLEE_SHARE &&
            share * row->time->mean >= working_seconds(analysis) / 100)
            add_cells(listing, (const char *[COLUMNS]){[MEAN] = seconds.text, [NAME] = label});
    }
}

static void add_row(struct listing *listing, const struct row *row)
{
    const struct run *run = listing->analysis->run;
    const struct spread *time = row->time;
    g_autofree char *mean = g_strconcat(row->region->traits & TRAIT_ESTIMATED ? "~" : "",
                                        seconds_text(time->mean).text, NULL);
    g_autofree char *rank = g_strdup_printf("%u", time->max_rank);
    g_autofree char *percent =
        g_strdup_printf("%.1f", spread_imbalance_percent(time, run_recorded_ranks(run)));
    g_autofree char *mix = mix_text(run, row->sampled);
    g_autofree char *name = place_text(row->region);
    add_cells(listing, (const char *[]){mean, cpu_text(row).text, seconds_text(time->max).text,
                                        rank, seconds_text(spread_imbalance(time)).text, percent,
                                        row->visits, mix, name});
    if (row->sampled && row->sampled->seconds > 0)
        add_callees(listing, row);
}

static const char *scope_text(const struct run *run)
{
    return run_recorded_ranks(run) > 1 ? "exclusive, per rank" : "exclusive";
}

/* A sleep is timed, and needs no samples. `function` may be NULL. */
static bool rests_on_little(const struct run *run, const struct sampled_function *function)
{
    return function && function->cpu_seconds > function->seconds / 2 &&
           function->seconds * run->sample_hz < LEAST_ROW_SAMPLES &&
           function->seconds < run->samples->seconds / 10;
}

static void append_sampled_functions(GString *text, const struct analysis *analysis)
{
    const struct samples *samples = analysis->run->samples;
    g_autoptr(GArray) ranking = rank_sampled_functions(samples);
    unsigned count = count_notable(analysis, ranking, MOST_FUNCTIONS);
    while (count &&
           rests_on_little(
               analysis->run,
               samples_function(samples, g_array_index(ranking, struct ranked, count - 1).item)))
        count--;
    if (!count)
        return;
    g_string_append_printf(text, "\nSampled time by function (%s; estimated from %s)\n",
                           scope_text(analysis->run), count_of(samples->count, "sample").text);
    struct listing listing;
    listing_init(&listing, analysis, true);
    for (unsigned index = 0; index < count; index++) {
        const struct region *region = g_array_index(ranking, struct ranked, index).item;
        const struct sampled_function *function = samples_function(samples, region);
        add_row(&listing,
                &(struct row){region, &function->time, NULL, function, function->seconds});
    }
    table_finish(&listing.table, text, "  ");
    append_rest(text, ranking->len, count, "smaller function", "--format json");
}

static const struct sampled_function *samples_behind(const struct run *run,
                                                     const struct region *region)
{
    return run->samples && region->traits & TRAIT_ESTIMATED
               ? samples_find_function(run->samples, region)
               : NULL;
}

/* A window has no count of its own. */
static struct phrase basis_text(const struct samples *samples)
{
    if (!samples)
        return (struct phrase){"samples"};
    return samples->working_count ? count_of(samples->working_count, "sample")
                                  : (struct phrase){"timed sleeps"};
}

void append_functions(GString *text, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    if (run_has_loose_samples(run))
        append_sampled_functions(text, analysis);
    g_autoptr(GArray) ranking = rank_functions(analysis);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    bool has_estimates = false;
    for (unsigned index = 0, count = count_notable(analysis, ranking, MOST_FUNCTIONS);
         index < count; index++) {
        const struct region *region = g_array_index(ranking, struct ranked, index).item;
        if (rests_on_little(run, samples_behind(run, region)))
            continue;
        has_estimates |= region->traits & TRAIT_ESTIMATED;
        g_ptr_array_add(shown, (void *)region);
    }
    if (!shown->len)
        return;
    bool has_samples = has_estimates && run_prefers_samples(run);
    g_string_append_printf(text, "\nTime by function (%s", scope_text(run));
    if (has_estimates)
        g_string_append_printf(text, "; ~ %s estimated from %s", has_samples ? "and CPU are" : "is",
                               basis_text(run->samples).text);
    g_string_append(text, ")\n");
    struct listing listing;
    listing_init(&listing, analysis, has_samples);
    FOR_EACH (const struct region, region, shown) {
        const struct total *total = &analysis->totals->regions[region->id];
        struct phrase visits = region->traits & TRAIT_CALLER
                                   ? (struct phrase){"-"}
                                   : number_text((uint64_t)total->sums[METRIC_VISITS]);
        add_row(&listing, &(struct row){region, &total->time, visits.text,
                                        has_samples ? samples_behind(run, region) : NULL,
                                        total->sums[METRIC_TIME]});
    }
    table_finish(&listing.table, text, "  ");
    append_rest(text, ranking->len, shown->len, "smaller function", "--format csv");
}

/* "table, calling pow and sin". */
static char *line_name(const struct samples *samples, const struct sampled_line *line)
{
    const struct region *function = samples->tree.regions->pdata[line->holder];
    g_autoptr(GArray) callees = rank_callees(samples, function, line);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_IN (const struct ranked, callee, callees)
        if (names->len < MOST_CALLEES && callee->weight >= 2 * LEAST_CALLEE_SHARE * line->seconds)
            g_ptr_array_add(names, region_short_name(callee->item));
    g_autofree char *name = region_short_name(function);
    g_autofree char *list = list_text(names);
    return g_strconcat(name, names->len ? ", calling " : "", list, NULL);
}

static void append_lines(GString *text, const struct analysis *analysis)
{
    const struct samples *samples = analysis->run->samples;
    g_autoptr(GArray) lines = rank_lines(samples);
    struct table table;
    table_init(&table, "rll");
    unsigned count = 0;
    FOR_EACH_IN (const struct sampled_line, line, lines) {
        if (count == MOST_ROWS || !is_notable(analysis, line->seconds))
            break;
        if (!count++)
            append_title(text, analysis, "Time by line",
                         "estimated from samples, but for MPI calls");
        g_autofree char *file = g_path_get_basename(line->file);
        g_autofree char *place = g_strdup_printf("%s:%u", file, line->line);
        g_autofree char *name = line_name(samples, line);
        table_add(&table, seconds_text(line->seconds).text, place, name);
    }
    table_finish(&table, text, "  ");
    append_rest(text, count ? lines->len : 0, count, "more line", "--table lines");
}

void append_samples(GString *text, const struct analysis *analysis)
{
    const struct samples *samples = analysis->run->samples;
    if (!samples || samples->seconds <= 0)
        return;
    if (analysis->run->has_hooks)
        append_sampled_functions(text, analysis);
    append_lines(text, analysis);
}
