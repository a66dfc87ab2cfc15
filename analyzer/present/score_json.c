#include "analyzer/present/score_json.h"

static json_t *score_row_json(const struct score_row *row)
{
    return json_pack("{ss ss sb so so so}", "type", score_class_names[row->class], "region",
                     row->region ? row->region->name : score_class_names[row->class], "excluded",
                     row->is_excluded, "max_buffer_bytes", json_count(row->max_buffer_bytes),
                     "visits", json_count(row->visits), "seconds", json_figure(row->seconds));
}

json_t *score_json(const struct estimates *estimates)
{
    json_t *types = json_array();
    for (int class = 0; class < SCORE_CLASSES; class ++)
        if (estimates->classes[class].visits)
            json_array_append_new(types, score_row_json(&estimates->classes[class]));
    json_t *regions = json_array();
    FOR_EACH_IN (const struct score_row, row, estimates->regions)
        json_array_append_new(regions, score_row_json(row));
    return json_pack("{si so so so so so}", "format_version", JSON_FORMAT_VERSION, "trace_bytes",
                     json_count(estimates->trace_bytes), "max_buffer_bytes",
                     json_count(estimates->max_buffer_bytes), "memory_bytes",
                     json_count(estimates->memory_bytes), "types", types, "regions", regions);
}
