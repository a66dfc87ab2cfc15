#include "analyzer/analysis/counters.h"

struct counters counters_of(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    struct counters counters = {g_array_new(false, false, sizeof(uint32_t))};
    if (run->metrics->len == METRIC_COUNT)
        return counters;
    bool has_value[MOST_METRICS] = {0};
    FOR_EACH_ROW (const struct value, value, analysis->values)
        has_value[value->metric] =
            value->metric >= METRIC_COUNT && run_metric(run, value->metric)->joining == JOIN_SUM;
    unsigned places[MOST_METRICS];
    for (uint32_t metric = 0; metric < run->metrics->len; metric++) {
        places[metric] = counters.metrics->len;
        g_array_append_vals(counters.metrics, &metric, has_value[metric]);
    }
    counters.sums = g_new0(double, (size_t)run->tree.regions->len *counters.metrics->len + 1);
    FOR_EACH_ROW (const struct value, value, analysis->values)
        if (has_value[value->metric])
            counters_of_region(
                &counters, calltree_node(&run->tree, value->node)->region)[places[value->metric]] +=
                value->amount;
    return counters;
}

void counters_deinit(struct counters *counters)
{
    g_array_unref(counters->metrics);
    g_free(counters->sums);
}
