#include "analyzer/present/explorer.h"

#include <math.h>

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/headline.h"
#include "analyzer/present/explorer_sources.h"
#include "analyzer/present/explorer_tree.h"
#include "analyzer/present/score_json.h"
#include "analyzer/timeline/drawing.h"

enum { MATRIX_SIDE = 64, USAGE_BINS = 200, MOST_TABLE_ROWS = 500, POOLED_FLAG = 128 };

static void append_integers(json_t *list, size_t count, const int64_t *numbers)
{
    for (size_t index = 0; index < count; index++)
        json_array_append_new(list, json_integer(numbers[index]));
}

static json_t *row_json(const struct timeline_row *row, const uint32_t *shown)
{
    json_t *segments = json_array();
    FOR_EACH_IN (const struct segment, segment, row->segments)
        append_integers(
            segments, 3,
            (int64_t[]){segment->end - segment->start, shown[segment->node],
                        lroundf(100 * segment->waiting) + (segment->is_pooled ? POOLED_FLAG : 0)});
    json_t *critical = json_array();
    FOR_EACH_IN (const struct segment, stretch, row->critical)
        append_integers(critical, 2, (int64_t[]){stretch->start, stretch->end});
    int64_t start = row->segments->len ? g_array_index(row->segments, struct segment, 0).start : 0;
    return json_pack("{si si sI so so}", "rank", row->rank, "thread", row->thread, "start",
                     (json_int_t)start, "segments", segments, "critical", critical);
}

/* Bands are the least, the mean and the most over the ranks, bin by bin. */
static void append_band(json_t *list, double least, double mean, double most)
{
    json_array_append_new(
        list, json_pack("[o o o]", json_figure(least), json_figure(mean), json_figure(most)));
}

static json_t *timeline_json(const struct analysis *analysis, const uint32_t *shown)
{
    const struct timeline *timeline = timeline_of(&analysis->results);
    if (!timeline)
        return json_null();
    json_t *rows = json_array();
    FOR_EACH_IN (const struct timeline_row, row, timeline->rows)
        json_array_append_new(rows, row_json(row, shown));
    json_t *arrows = json_array();
    FOR_EACH_IN (const struct arrow, arrow, timeline->arrows)
        append_integers(arrows, 4,
                        (int64_t[]){arrow->sent, arrow->received - arrow->sent, arrow->sender,
                                    arrow->receiver});
    json_t *activity = json_array();
    uint32_t ranks = run_recorded_ranks(analysis->run);
    uint64_t threads = 0;
    FOR_EACH_IN (const struct rank_facts, rank, analysis->run->ranks)
        threads += rank->is_recorded ? rank->thread_count : 0;
    for (int share = 0; share < SHARE_COUNT; share++) {
        json_t *bands = json_array();
        for (const struct activity_bin *bin = timeline->activity[share];
             bin < timeline->activity[share] + ACTIVITY_BINS; bin++)
            append_band(bands, bin->least, bin->sum / ranks, bin->most);
        json_array_append_new(activity, bands);
    }
    return json_pack("{sI sI so so so so so sb}", "span", (json_int_t)timeline->span_ns,
                     "resolution", (json_int_t)timeline->resolution_ns, "threads",
                     json_count(threads), "rows", rows, "arrows", arrows, "arrowOdds",
                     json_count(timeline->arrow_odds), "activity", activity, "showsOutside",
                     run_works_outside_regions(analysis->run));
}

/* Over the ranks that lived then: their resident bytes, and their bytes of I/O a second. */
struct usage_bin {
    unsigned ranks;
    struct activity_bin bands[2];
};

/* The points are one rank's. Each tells of the time since the one before it. */
static void add_usage(struct usage_bin *bins, const GArray *points, double span_ns)
{
    struct usage_point before = {0};
    int index = 0;
    FOR_EACH_IN (const struct usage_point, point, points) {
        double bytes = (double)(point->bytes_read + point->bytes_written - before.bytes_read -
                                before.bytes_written);
        double figures[] = {(double)point->resident_bytes,
                            bytes / ((double)MAX(point->ticks - before.ticks, 1) / 1e9)};
        for (; index < USAGE_BINS && (index + 0.5) * span_ns / USAGE_BINS <= (double)point->ticks;
             index++) {
            bool is_first = bins[index].ranks++ == 0;
            for (int kind = 0; kind < 2; kind++) {
                struct activity_bin *band = &bins[index].bands[kind];
                *band = (struct activity_bin){band->sum + figures[kind],
                                              is_first ? figures[kind]
                                                       : MIN(band->least, figures[kind]),
                                              MAX(band->most, figures[kind])};
            }
        }
        before = *point;
    }
}

static double usage_span_ns(const struct analysis *analysis)
{
    double span_ns = 1;
    g_auto(LedgerReader) reader = ledger_read(analysis->run->usage_points);
    FOR_EACH_IN (const struct usage, usage, analysis->run->usage) {
        const GArray *points = analysis_usage_points(analysis, &reader, usage->rank);
        FOR_EACH_IN (const struct usage_point, point, points)
            span_ns = MAX(span_ns, (double)point->ticks);
    }
    return span_ns;
}

static json_t *usage_json(const struct analysis *analysis)
{
    if (!analysis->run->usage->len)
        return json_null();
    double span_ns = usage_span_ns(analysis);
    struct usage_bin bins[USAGE_BINS] = {0};
    g_auto(LedgerReader) points = ledger_read(analysis->run->usage_points);
    FOR_EACH_IN (const struct usage, usage, analysis->run->usage)
        add_usage(bins, analysis_usage_points(analysis, &points, usage->rank), span_ns);
    json_t *lists[] = {json_array(), json_array()};
    for (const struct usage_bin *bin = bins; bin < bins + USAGE_BINS; bin++)
        for (int kind = 0; kind < 2; kind++)
            append_band(lists[kind], bin->bands[kind].least,
                        bin->bands[kind].sum / MAX(bin->ranks, 1), bin->bands[kind].most);
    return json_pack("{so so so}", "span", json_figure(span_ns), "memory", lists[0], "io",
                     lists[1]);
}

static json_t *matrix_json(const struct analysis *analysis)
{
    uint32_t width = (analysis->run->rank_count + MATRIX_SIDE - 1) / MATRIX_SIDE;
    size_t side = (analysis->run->rank_count + width - 1) / width;
    g_autofree uint64_t *messages = g_new0(uint64_t, side * side);
    g_autofree uint64_t *bytes = g_new0(uint64_t, side * side);
    FOR_EACH_ROW (const struct traffic, traffic, analysis->run->traffic) {
        size_t cell = traffic->sender / width * side + traffic->receiver / width;
        messages[cell] += traffic->messages;
        bytes[cell] += traffic->bytes;
    }
    return json_pack("{si si so so so}", "side", (int)side, "width", width, "messages",
                     json_counts(messages, side * side), "bytes", json_counts(bytes, side * side),
                     "sizes", json_counts(analysis->run->message_sizes, SIZE_CLASSES));
}

static json_t *files_json(const struct analysis *analysis)
{
    if (!analysis->run->watched_io)
        return json_null();
    g_autoptr(GArray) files = rank_files(analysis);
    json_t *list = json_array();
    for (unsigned index = 0; index < MIN(files->len, MOST_TABLE_ROWS); index++) {
        const struct file_total *file = &g_array_index(files, struct file_total, index);
        json_array_append_new(list,
                              json_pack("{ss si si so so so so s[o o o]}", "path", file->sum.path,
                                        "ranks", file->ranks, "slowestRank", file->slowest_rank,
                                        "slowestSeconds", json_figure(file->slowest_seconds),
                                        "calls", json_counts(file->sum.calls, IO_DIRECTIONS),
                                        "bytes", json_counts(file->sum.bytes, IO_DIRECTIONS),
                                        "sizes", json_counts(file->sum.sizes, SIZE_CLASSES),
                                        "longest", json_figure(file->longest[IO_READ]),
                                        json_figure(file->longest[IO_WRITE]),
                                        json_figure(file->longest[IO_METADATA])));
    }
    return json_pack("{si so}", "count", files->len, "rows", list);
}

/* The score's own JSON has the full names only. */
static json_t *named_score_json(const struct estimates *estimates)
{
    json_t *score = score_json(estimates);
    const json_t *rows = json_object_get(score, "regions");
    for (unsigned index = 0; index < estimates->regions->len; index++) {
        const struct score_row *row = &g_array_index(estimates->regions, struct score_row, index);
        g_autofree char *name = region_short_name(row->region);
        json_object_set_new(json_array_get(rows, index), "name", json_string(name));
        if (!score_row_is_timed(row))
            json_object_set_new(json_array_get(rows, index), "seconds", json_null());
    }
    json_object_set_new(score, "setting", json_string(setting_text(estimates->memory_bytes).text));
    return score;
}

json_t *explorer_json(const struct explanation *explanation, bool shows_source)
{
    const struct analysis *analysis = explanation->analysis;
    g_autofree uint32_t *shown = g_new(uint32_t, analysis->run->tree.nodes->len);
    json_t *calls = explorer_tree_json(analysis, &analysis->run->tree, analysis->values, shown);
    const struct samples *samples = analysis->run->samples && analysis->run->samples->seconds > 0
                                        ? analysis->run->samples
                                        : NULL;
    g_autofree uint32_t *sampled = samples ? g_new(uint32_t, samples->tree.nodes->len) : NULL;
    json_t *findings = json_array();
    FOR_EACH (const struct finding, finding, explanation->findings)
        json_array_append_new(findings, json_pack("{si ss}", "node", shown[finding->node->id],
                                                  "metric", metrics[finding->metric].name));
    g_autoptr(Estimates) estimates = estimates_create(analysis->run, NULL);
    unsigned regions = estimates->regions->len;
    g_array_set_size(estimates->regions, MIN(regions, MOST_TABLE_ROWS));
    g_autofree char *missing =
        g_utf8_make_valid(explanation->missing_sources ? explanation->missing_sources : "", -1);
    return json_pack(
        "{si so so sb sb ss so so so so so so si so ss}", "ranks", analysis->run->rank_count,
        "calls", calls, "samples",
        samples ? explorer_tree_json(analysis, &samples->tree, samples->values, sampled)
                : json_null(),
        "prefersSamples", run_has_loose_samples(analysis->run), "hasEstimates",
        analysis->run->has_estimates, "rateDefinition", rate_definition(analysis->run), "findings",
        findings, "timeline", timeline_json(analysis, shown), "usage", usage_json(analysis),
        "matrix", matrix_json(analysis), "files", files_json(analysis), "score",
        named_score_json(estimates), "regionCount", regions, "sources",
        shows_source ? explorer_sources_json(explanation) : json_null(), "missingSources", missing);
}
