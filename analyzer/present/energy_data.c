#include "analyzer/present/energy_data.h"

#include <math.h>

#include "analyzer/compare/energy_means.h"
#include "analyzer/explain/energy.h"
#include "analyzer/present/csv_fields.h"

enum { BINS_OF_NODE = 100 };

static const char *const part_keys[ENERGY_PARTS] = {"node", "packages", "memory", "gpus",
                                                    "platform"};

static json_t *parts_json(uint32_t parts)
{
    json_t *list = json_array();
    for (int part = 0; part < ENERGY_PARTS; part++)
        if (parts & 1 << part)
            json_array_append_new(list, json_string(part_keys[part]));
    return list;
}

static json_t *sum_json(const struct energy_sum *sum)
{
    json_t *parts = json_object();
    for (int part = 0; part < ENERGY_PARTS; part++)
        json_object_set_new(parts, part_keys[part], json_figure(sum->part_joules[part]));
    return json_pack("{so so so so so so si so}", "joules", json_figure(sum->joules), "seconds",
                     json_figure(sum->seconds), "mean_watts", json_figure(energy_watts(sum)),
                     "estimated_waiting_joules", json_figure(sum->waiting_joules), "covers",
                     parts_json(sum->parts), "joules_by_part", parts, "gpus", sum->gpus,
                     "read_share", json_figure(sum->read_share));
}

static json_t *lacks_json(const struct energy *energy)
{
    static const char *const reasons[LACK_COUNT] = {"permission", "no_library", "unsupported",
                                                    "unread",     "too_short",  "stood_still"};
    json_t *list = json_array();
    for (int part = 0; part < ENERGY_PARTS; part++)
        for (int lack = 0; lack < LACK_COUNT; lack++)
            if (energy->lacks[part][lack])
                json_array_append_new(list,
                                      json_pack("{ss ss si}", "part", part_keys[part], "reason",
                                                reasons[lack], "nodes", energy->lacks[part][lack]));
    return list;
}

json_t *energy_json(const struct analysis *analysis, const struct energy *energy)
{
    g_autofree char *remarks = energy_remarks(analysis, energy);
    json_t *json = sum_json(&energy->sum);
    json_object_set_new(json, "measured_nodes", json_count(energy->measured_nodes));
    json_object_set_new(json, "left_out", lacks_json(energy));
    json_object_set_new(json, "remarks", json_string(remarks));
    return json;
}

json_t *node_energy_json(const struct analysis *analysis, const struct node_energy *own)
{
    struct time_span span = node_aligned_span(analysis, own->node);
    int64_t bin_ns = MAX((span.until - span.from) / BINS_OF_NODE, 1);
    double watts[BINS_OF_NODE];
    node_trace_power(analysis, own->node, span.from, bin_ns, watts, BINS_OF_NODE);
    json_t *points = json_array();
    for (int bin = 0; bin < BINS_OF_NODE; bin++)
        if (!isnan(watts[bin]))
            json_array_append_new(
                points, json_pack("[o o o]", json_figure(to_seconds(span.from + bin * bin_ns)),
                                  json_figure(to_seconds(span.from + (bin + 1) * bin_ns)),
                                  json_figure(watts[bin])));
    json_t *json = json_pack("{ss si}", "host", own->node->host, "ranks", own->node->ranks->len);
    json_t *sum = sum_json(&own->sum);
    json_object_update(json, sum);
    json_decref(sum);
    json_object_set_new(json, "over_time", points);
    return json;
}

static void write_figure(FILE *out, double figure)
{
    if (!isnan(figure))
        fprintf(out, "%.6f", figure);
    fputc(',', out);
}

void energy_write_csv(FILE *out, const struct analysis *analysis)
{
    fputs("host,ranks,seconds,joules,mean_watts,estimated_waiting_joules,node_joules,"
          "packages_joules,memory_joules,gpus_joules,platform_joules,read_share,gpus\r\n",
          out);
    g_autoptr(Energy) energy = energy_of(analysis);
    FOR_EACH_IN (const struct node_energy, own, energy->nodes) {
        const struct energy_sum *sum = &own->sum;
        write_field(out, own->node->host);
        fprintf(out, "%u,%.9f,", own->node->ranks->len, sum->seconds);
        write_figure(out, sum->joules);
        write_figure(out, energy_watts(sum));
        write_figure(out, sum->waiting_joules);
        for (int part = 0; part < ENERGY_PARTS; part++)
            write_figure(out, sum->part_joules[part]);
        write_figure(out, sum->read_share);
        fprintf(out, "%u\r\n", sum->gpus);
    }
}

json_t *power_bands_json(const struct analysis *analysis, int64_t from, int64_t bin_ns, int bins)
{
    struct power_band {
        double sum;
        double least;
        double most;
        unsigned nodes;
    };
    g_autofree struct power_band *bands = g_new0(struct power_band, bins);
    g_autofree double *watts = g_new(double, bins);
    bool has_any = false;
    FOR_EACH_IN (const struct metered_node, node, analysis->run->metered_nodes) {
        node_trace_power(analysis, node, from, bin_ns, watts, bins);
        for (int bin = 0; bin < bins; bin++) {
            struct power_band *band = &bands[bin];
            if (isnan(watts[bin]))
                continue;
            band->least = band->nodes++ ? MIN(band->least, watts[bin]) : watts[bin];
            band->most = MAX(band->most, watts[bin]);
            band->sum += watts[bin];
            has_any = true;
        }
    }
    json_t *list = json_array();
    for (const struct power_band *band = bands; has_any && band < bands + bins; band++)
        json_array_append_new(list, band->nodes ? json_pack("[o o o]", json_figure(band->least),
                                                            json_figure(band->sum / band->nodes),
                                                            json_figure(band->most))
                                                : json_null());
    return list;
}

json_t *energy_difference_json(const struct difference *difference)
{
    const struct roster *roster = difference->roster;
    struct energy_mean base = energy_mean_of(roster, 0, difference->split);
    struct energy_mean now = energy_mean_of(roster, difference->split, roster->digests->len);
    if (isnan(base.joules))
        return json_null();
    return json_pack("{so so so so so so}", "base_joules", json_figure(base.joules), "new_joules",
                     json_figure(now.joules), "percent",
                     json_figure(100 * (now.joules / base.joules - 1)), "base_watts",
                     json_figure(base.watts), "new_watts", json_figure(now.watts), "covers",
                     parts_json(now.first->parts));
}
