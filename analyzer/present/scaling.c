#include "analyzer/present/scaling.h"

#include <math.h>

#include "analyzer/compare/energy_means.h"
#include "analyzer/present/csv_fields.h"

static json_t *size_json(const struct scaling *scaling, const struct run_size *size)
{
    json_t *json =
        json_pack("{si si so so so so}", "ranks", size->ranks, "runs", size->runs, "seconds",
                  json_figure(size->seconds), "speedup", json_figure(size->speedup), "efficiency",
                  json_figure(size->efficiency), "computation", json_figure(size->computation));
#define X(member, words) json_object_set_new(json, #member, json_figure(size->pop.member));
    DIGEST_EFFICIENCIES(X)
#undef X
    struct energy_mean energy = energy_mean_at(scaling->roster, size->ranks);
    json_object_set_new(json, "joules", json_figure(energy.joules));
    json_object_set_new(json, "mean_watts", json_figure(energy.watts));
    return json;
}

static json_t *limit_json(const struct scaling *scaling, const struct limit *limit)
{
    json_t *costs = json_array();
    for (unsigned index = 0; index < scaling->sizes->len; index++)
        json_array_append_new(costs, json_figure(limit->costs[index]));
    g_autofree char *law = limit->laws ? law_text((const struct law *)limit->laws->data) : NULL;
    return json_pack("{ss ss so so ss? so}", "function", limit->member->model->name, "full_name",
                     limit->member->model->full_name, "lost_seconds",
                     json_figure(limit->lost_seconds), "seconds", costs, "law", law,
                     "predicted_seconds",
                     json_figure(law ? limit_forecast(limit, scaling->predicted_ranks) : NAN));
}

json_t *scaling_json(const struct scaling *scaling, const struct document *document)
{
    json_t *runs = json_array();
    FOR_EACH_IN (const struct run_size, size, scaling->sizes)
        json_array_append_new(runs, size_json(scaling, size));
    json_t *limits = json_array();
    FOR_EACH_IN (const struct limit, limit, scaling->limits)
        if (limit->member)
            json_array_append_new(limits, limit_json(scaling, limit));
    uint32_t ranks = scaling->predicted_ranks;
    struct forecast forecast =
        ranks ? scaling_forecast(scaling, ranks) : (struct forecast){NAN, NAN, NAN};
    uint32_t most = ranks ? scaling_most_efficient(scaling) : 0;
    return json_pack("{si ss sb so so so so so so so so}", "format_version", JSON_FORMAT_VERSION,
                     "headline", document->headline, "weak", scaling->is_weak, "runs", runs,
                     "limits", limits, "predicted_ranks", ranks ? json_count(ranks) : json_null(),
                     "predicted_seconds", json_figure(forecast.seconds), "predicted_least_seconds",
                     json_figure(forecast.least), "predicted_most_seconds",
                     json_figure(forecast.most), "most_efficient_ranks",
                     most ? json_count(most) : json_null(), "notes", json_strings(document->notes));
}

static void write_figure(FILE *out, double figure)
{
    fputc(',', out);
    if (!isnan(figure))
        fprintf(out, "%.9f", figure);
}

void scaling_write_runs(FILE *out, const void *data)
{
    const struct scaling *scaling = data;
#define X(member, words) "," #member
    fputs("ranks,runs,seconds,speedup,efficiency,computation" DIGEST_EFFICIENCIES(X), out);
    fputs(",joules,mean_watts\r\n", out);
#undef X
    FOR_EACH_IN (const struct run_size, size, scaling->sizes) {
        fprintf(out, "%u,%u,%.9f,%.9f,%.9f", size->ranks, size->runs, size->seconds, size->speedup,
                size->efficiency);
        write_figure(out, size->computation);
#define X(member, words) write_figure(out, size->pop.member);
        DIGEST_EFFICIENCIES(X)
#undef X
        struct energy_mean energy = energy_mean_at(scaling->roster, size->ranks);
        write_figure(out, energy.joules);
        write_figure(out, energy.watts);
        fputs("\r\n", out);
    }
}

void scaling_write_limits(FILE *out, const void *data)
{
    const struct scaling *scaling = data;
    fputs("function,ranks,seconds,lost_seconds\r\n", out);
    FOR_EACH_IN (const struct limit, limit, scaling->limits)
        for (unsigned index = 0; limit->member && index < scaling->sizes->len; index++) {
            uint32_t ranks = scaling_size(scaling, index)->ranks;
            write_field(out, limit->member->model->name);
            fprintf(out, "%u,%.9f,%.9f\r\n", ranks, limit->costs[index],
                    limit->costs[index] - scaling_ideal(scaling, limit->costs[0], ranks));
        }
}
