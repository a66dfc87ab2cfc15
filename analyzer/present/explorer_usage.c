#include "analyzer/present/explorer_usage.h"

#include "analyzer/present/energy_data.h"
#include "analyzer/timeline/atlas.h"

enum { BINS = 200 };
enum chart {
    CHART_MEMORY,
    CHART_CPU,
    CHART_IO,
    CHART_COUNTERS,
    CHARTS = CHART_COUNTERS + MAX_COUNTERS
};

struct charts {
    struct time_span span;
    int64_t bin_ns;
    double amounts[CHARTS][BINS]; /* of the rank at hand */
    struct band bands[CHARTS][BINS];
    unsigned ranks[CHARTS][BINS]; /* that lived then */
};

static struct time_span bin_span(const struct charts *charts, int bin)
{
    int64_t from = charts->span.from + bin * charts->bin_ns;
    return (struct time_span){from, from + charts->bin_ns};
}

static void add_level(struct charts *charts, int chart, struct time_span span, double level)
{
    int64_t first = MAX(span.from - charts->span.from, 0) / charts->bin_ns;
    for (int bin = (int)MIN(first, BINS); bin < BINS && bin_span(charts, bin).from < span.until;
         bin++)
        charts->amounts[chart][bin] +=
            level * (double)span_overlap(bin_span(charts, bin), span.from, span.until);
}

static void add_growth(struct charts *charts, int chart, struct time_span span, uint64_t before,
                       uint64_t after)
{
    if (span.until > span.from && after > before)
        add_level(charts, chart, span,
                  (double)(after - before) / to_seconds(span.until - span.from));
}

static void close_rank(struct charts *charts, int first, int end, struct time_span life)
{
    for (int chart = first; chart < end; chart++)
        for (int bin = 0; bin < BINS; bin++) {
            int64_t ns = span_overlap(bin_span(charts, bin), life.from, life.until);
            double level = charts->amounts[chart][bin] / (double)MAX(ns, 1);
            struct band *band = &charts->bands[chart][bin];
            charts->amounts[chart][bin] = 0;
            if (!ns)
                continue;
            band->least = charts->ranks[chart][bin]++ ? MIN(band->least, level) : level;
            *band = (struct band){band->sum + level, band->least, MAX(band->most, level)};
        }
}

/* Each point tells of the time since the one before it. */
static void add_usage(struct charts *charts, const GArray *points, int64_t start)
{
    struct usage_point before = {start};
    FOR_EACH_IN (const struct usage_point, point, points) {
        struct time_span span = {(int64_t)before.ticks, (int64_t)point->ticks};
        add_level(charts, CHART_MEMORY, span, (double)point->resident_bytes);
        add_growth(charts, CHART_CPU, span, before.cpu_ns, point->cpu_ns);
        add_growth(charts, CHART_IO, span, before.bytes_read + before.bytes_written,
                   point->bytes_read + point->bytes_written);
        before = *point;
    }
    close_rank(charts, 0, CHART_COUNTERS, (struct time_span){start, (int64_t)before.ticks});
}

static void add_counts(struct charts *charts, const GArray *spells, int64_t shift_ns)
{
    struct time_span life = {INT64_MAX, INT64_MIN};
    FOR_EACH_IN (const struct counted_spell, spell, spells) {
        struct time_span span = {spell->span.from + shift_ns, spell->span.until + shift_ns};
        life = span_around(life, span);
        for (int counter = 0; counter < MAX_COUNTERS; counter++)
            add_growth(charts, CHART_COUNTERS + counter, span, 0, spell->counts[counter]);
    }
    close_rank(charts, CHART_COUNTERS, CHARTS, life);
}

static struct time_span span_of(const struct analysis *analysis)
{
    const struct atlas *atlas = atlas_of(&analysis->results);
    if (atlas && selection_is_part(&analysis->run->selection))
        return atlas->span;
    struct time_span span = {0, 0};
    g_auto(LedgerReader) reader = ledger_read(analysis->run->usage_points);
    for (uint32_t rank = 0; rank < analysis->run->rank_count; rank++) {
        const GArray *points = analysis_usage_points(analysis, &reader, rank);
        FOR_EACH_IN (const struct usage_point, point, points)
            span.until = MAX(span.until, (int64_t)point->ticks);
    }
    FOR_EACH_IN (const struct rank_facts, rank, analysis->run->ranks)
        if (!analysis->run->is_ours && analysis->run->counts.names->len &&
            rank->last_time != NO_TIME)
            span.until = MAX(span.until, rank->last_time + analysis->usage_shifts_ns[rank->rank]);
    FOR_EACH_IN (const struct metered_node, node, analysis->run->metered_nodes)
        if (node->counters->len)
            span.until = MAX(span.until, node_aligned_span(analysis, node).until);
    return span;
}

static json_t *bands_json(const struct charts *charts, int chart, double scale)
{
    json_t *list = json_array();
    for (int bin = 0; bin < BINS; bin++) {
        const struct band *band = &charts->bands[chart][bin];
        unsigned ranks = charts->ranks[chart][bin];
        json_array_append_new(list, ranks ? json_pack("[o o o]", json_figure(scale * band->least),
                                                      json_figure(scale * band->sum / ranks),
                                                      json_figure(scale * band->most))
                                          : json_null());
    }
    return list;
}

json_t *explorer_usage_json(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    g_autofree struct charts *charts = g_new0(struct charts, 1);
    charts->span = span_of(analysis);
    charts->bin_ns = (charts->span.until - charts->span.from + BINS - 1) / BINS;
    if (charts->bin_ns <= 0)
        return json_null();
    g_auto(LedgerReader) points = ledger_read(run->usage_points);
    g_auto(LedgerReader) spells = ledger_read(run->counts.spells);
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        int64_t shift_ns = analysis->usage_shifts_ns[rank->rank];
        add_usage(charts, analysis_usage_points(analysis, &points, rank->rank),
                  rank->first_time == NO_TIME ? 0 : MAX(rank->first_time + shift_ns, 0));
        add_counts(charts, ledger_page(&spells, rank->rank), shift_ns);
    }
    json_t *counters = json_array();
    for (unsigned index = 0; index < run->counts.names->len; index++)
        json_array_append_new(counters,
                              json_pack("[s o]", run->counts.names->pdata[index],
                                        bands_json(charts, CHART_COUNTERS + (int)index, 1)));
    return json_pack("{sI sI so so so so so}", "from", (json_int_t)charts->span.from, "bin",
                     (json_int_t)charts->bin_ns, "memory", bands_json(charts, CHART_MEMORY, 1),
                     "cores", bands_json(charts, CHART_CPU, 1e-9), "io",
                     bands_json(charts, CHART_IO, 1), "counters", counters, "power",
                     power_bands_json(analysis, charts->span.from, charts->bin_ns, BINS));
}
