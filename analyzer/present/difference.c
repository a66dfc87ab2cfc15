#include "analyzer/present/difference.h"

#include <math.h>

#include "analyzer/present/csv_fields.h"
#include "analyzer/present/energy_data.h"

static const char *const measure_names[] = {"slowest_rank", "mean_rank", "critical_path"};

static json_t *change_json(const struct function_change *change)
{
    const struct member *member = change->member;
    json_t *folded = json_array();
    FOR_EACH (const struct member, each, member->folded)
        json_array_append_new(folded, json_string(each->model->name));
    return json_pack(
        "{ss ss so so so ss sb so ss ss? so}", "function", member->model->name, "full_name",
        member->model->full_name, "seconds", json_figure(change_seconds(change)), "base_seconds",
        json_figure(change->base_seconds), "new_seconds", json_figure(change->new_seconds),
        "measure", measure_names[change->measure], "beyond_noise", change->is_sure, "rank",
        change->rank == NO_ID ? json_null() : json_integer(change->rank), "status",
        change->is_added      ? "added"
        : change->is_removed  ? "removed"
        : member->former_name ? "renamed"
                              : "kept",
        "base_function", member->former_name, "includes", folded);
}

json_t *difference_json(const struct difference *difference, const struct document *document)
{
    static const char *const verdicts[] = {"same", "faster", "slower"};
    static const char *const sources[] = {"runs", "steps", "assumed"};
    static const char *const fates[] = {"gone", "remains", "new"};
    json_t *changes = json_array();
    json_t *others = json_array();
    FOR_EACH_IN (const struct function_change, change, difference->changes)
        json_array_append_new(change->tells ? changes : others, change_json(change));
    json_t *findings = json_array();
    FOR_EACH_IN (const struct finding_fate, each, difference->fates)
        json_array_append_new(findings,
                              json_pack("{ss ss ss so so}", "fate", fates[each->fate], "kind",
                                        each->finding->kind, "headline", each->finding->headline,
                                        "functions", json_strings(each->finding->functions),
                                        "gain_seconds", json_figure(each->finding->gain_seconds)));
    return json_pack(
        "{si ss ss so so so so ss si si so so so so so so so}", "format_version",
        JSON_FORMAT_VERSION, "verdict", verdicts[difference->verdict], "headline",
        document->headline, "base_seconds", json_figure(difference->base_seconds), "new_seconds",
        json_figure(difference->new_seconds), "percent", json_figure(100 * difference->share),
        "detectable_percent", json_figure(100 * difference->detectable), "noise_from",
        sources[difference->noise_source], "base_runs", difference->split, "new_runs",
        difference->roster->digests->len - difference->split, "predicted_gain_seconds",
        json_figure(difference->promised_seconds), "came_true",
        isnan(difference->promised_seconds) ? json_null()
                                            : json_boolean(promise_is_kept(difference)),
        "findings", findings, "changes", changes, "other_changes", others, "notes",
        json_strings(document->notes), "energy", energy_difference_json(difference));
}

void difference_write_csv(FILE *out, const void *difference)
{
    fputs("function,seconds,base_seconds,new_seconds,measure,beyond_noise,remark\r\n", out);
    FOR_EACH_IN (const struct function_change, change,
                 ((const struct difference *)difference)->changes) {
        g_autofree char *remark = change_remark(change);
        write_field(out, change->member->model->name);
        fprintf(out, "%.9f,%.9f,%.9f,%s,%d,", change_seconds(change), change->base_seconds,
                change->new_seconds, measure_names[change->measure], change->is_sure);
        write_last_field(out, remark);
        fputs("\r\n", out);
    }
}
