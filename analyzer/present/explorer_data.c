#include "analyzer/present/explorer_data.h"

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/headline.h"
#include "analyzer/present/explorer_sources.h"
#include "analyzer/present/explorer_steps.h"
#include "analyzer/present/explorer_timeline.h"
#include "analyzer/present/explorer_usage.h"
#include "analyzer/present/score_json.h"

enum { MATRIX_SIDE = 64, MOST_TABLE_ROWS = 500 };

static json_t *findings_json(const struct explorer *explorer)
{
    json_t *list = json_array();
    const struct moment *moment = (const struct moment *)explorer->moments->data;
    FOR_EACH (const struct finding, finding, explorer->explanation->findings)
        json_array_append_new(list, json_pack("{si ss so}", "node",
                                              explorer->calls.places[finding->node->id], "metric",
                                              metrics[finding->metric].name, "moment",
                                              explorer_moment_json(explorer, moment++)));
    return list;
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

json_t *explorer_data_json(const struct explorer *explorer)
{
    const struct explanation *explanation = explorer->explanation;
    const struct analysis *analysis = explanation->analysis;
    const struct run *run = explorer->run;
    g_autoptr(Estimates) estimates = estimates_create(run, NULL);
    unsigned regions = estimates->regions->len;
    g_array_set_size(estimates->regions, MIN(regions, MOST_TABLE_ROWS));
    g_autofree char *missing =
        g_utf8_make_valid(explanation->missing_sources ? explanation->missing_sources : "", -1);
    json_t *json = json_pack(
        "{si sb sb sb sb ss si ss}", "ranks", run->rank_count, "isLive", explorer->options.is_live,
        "isPart", selection_is_part(&run->selection), "prefersSamples", run_has_loose_samples(run),
        "hasEstimates", run->has_estimates, "rateDefinition", rate_definition(run), "regionCount",
        regions, "missingSources", missing);
    json_object_set_new(json, "calls", explorer_calls_json(explorer));
    json_object_set_new(json, "samples", explorer_samples_json(explorer));
    json_object_set_new(json, "findings", findings_json(explorer));
    json_object_set_new(json, "timeline", explorer_timeline_json(explorer));
    json_object_set_new(json, "steps", explorer_steps_json(analysis));
    json_object_set_new(json, "usage", explorer_usage_json(analysis));
    json_object_set_new(json, "matrix", run->is_cube ? json_null() : matrix_json(analysis));
    json_object_set_new(json, "files", files_json(analysis));
    json_object_set_new(json, "score", named_score_json(estimates));
    json_object_set_new(json, "sources",
                        explorer->options.shows_source ? explorer_sources_json(explanation)
                                                       : json_null());
    return json;
}
