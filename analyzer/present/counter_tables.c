#include "analyzer/present/counter_tables.h"

#include "analyzer/analysis/counters.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/layout.h"
#include "analyzer/present/rows.h"

#define TITLE "Counters by function"

struct count {
    const char *name;
    double amount;
    bool is_seconds;
};

/* 0 if it has none of these names. */
static double amount_named(const struct count *counts, unsigned length, const char *const *names)
{
    for (unsigned index = 0; index < length; index++)
        if (g_strv_contains(names, counts[index].name))
            return counts[index].amount;
    return 0;
}

static void add_row(struct table *table, const struct region *region, const struct count *counts,
                    unsigned length)
{
    g_autoptr(GString) figures = g_string_new("");
    for (const struct count *count = counts; count < counts + length; count++)
        g_string_append_printf(figures, "%s%s %s", count > counts ? ", " : "",
                               count->is_seconds
                                   ? seconds_text(count->amount).text
                                   : number_text((uint64_t)MIN(count->amount + 0.5, 1e19)).text,
                               count->name);
    double cycles = amount_named(counts, length,
                                 (const char *[]){"cycles", "cpu-cycles", "PAPI_TOT_CYC", NULL});
    double instructions =
        amount_named(counts, length, (const char *[]){"instructions", "PAPI_TOT_INS", NULL});
    if (cycles > 0 && instructions > 0)
        g_string_append_printf(figures, ", CPI %.2f", cycles / instructions);
    g_autofree char *name = region_short_name(region);
    table_add(table, name, figures->str);
}

static void append_sampled(GString *text, const struct analysis *analysis, struct table *table)
{
    const struct samples *samples = analysis->run->samples;
    const GPtrArray *names = analysis->run->counts.names;
    if (!names->len || samples->seconds <= 0)
        return;
    append_title(text, analysis, TITLE, "shared out by samples");
    g_autoptr(GArray) ranking = rank_sampled_functions(samples);
    for (unsigned index = 0; index < MIN(ranking->len, MOST_ROWS); index++) {
        const struct region *region = g_array_index(ranking, struct ranked, index).item;
        struct count counts[MAX_COUNTERS];
        for (unsigned counter = 0; counter < names->len; counter++)
            counts[counter] =
                (struct count){names->pdata[counter],
                               (double)samples_function(samples, region)->counters[counter]};
        add_row(table, region, counts, names->len);
    }
}

/* Returns the number of counters. */
static unsigned append_measured(GString *text, const struct analysis *analysis, struct table *table)
{
    g_auto(Counters) counters = counters_of(analysis);
    unsigned shown = MIN(counters.metrics->len, MAX_COUNTERS);
    if (!shown)
        return 0;
    append_title(text, analysis, TITLE, "exclusive");
    g_autoptr(GArray) ranking = rank_functions(analysis);
    for (unsigned index = 0; index < MIN(ranking->len, MOST_ROWS); index++) {
        const struct region *region = g_array_index(ranking, struct ranked, index).item;
        struct count counts[MAX_COUNTERS];
        for (unsigned counter = 0; counter < shown; counter++) {
            const struct metric_description *metric =
                run_metric(analysis->run, g_array_index(counters.metrics, uint32_t, counter));
            counts[counter] =
                (struct count){metric->name, counters_of_region(&counters, region)[counter],
                               metric_is_seconds(metric)};
        }
        add_row(table, region, counts, shown);
    }
    return counters.metrics->len;
}

void append_counters(GString *text, const struct analysis *analysis)
{
    struct table table;
    table_init(&table, "ll");
    unsigned count = 0;
    if (analysis->run->samples)
        append_sampled(text, analysis, &table);
    else
        count = append_measured(text, analysis, &table);
    table_finish(&table, text, "  ");
    append_rest(text, count, MAX_COUNTERS, "more counter", "--format csv");
}
