#include "analyzer/present/folded.h"

#include "analyzer/present/csv.h"
#include "runtime/support/rank_lists.h"

/* A semicolon within a name would split it. */
static char *folded_path(const struct node *node)
{
    unsigned count = MAX(node->depth, 1);
    g_auto(GStrv) names = g_new0(char *, count + 1);
    for (; count > 0; node = node->parent)
        names[--count] = g_strdelimit(g_strdup(node->region->name), ";\r\n", ',');
    return g_strjoinv(";", names);
}

void folded_write(FILE *out, const struct analysis *analysis, const char *ranks)
{
    const struct run *run = analysis->run;
    bool is_sampled = run_prefers_samples(run);
    const GArray *values = is_sampled ? run->samples->values : analysis->values;
    g_autoptr(GArray) times = LIST_OF(value);
    FOR_EACH_IN (const struct value, value, values)
        if (value->metric == METRIC_TIME && rank_list_has(ranks, value->rank))
            g_array_append_vals(times,
                                &(struct value){.node = value->node, .amount = value->amount}, 1);
    g_autoptr(GPtrArray) paths = NULL;
    g_autoptr(GArray) rows =
        values_by_path(is_sampled ? &run->samples->tree : &run->tree, times, folded_path, &paths);
    FOR_EACH_IN (const struct value, row, rows)
        if (row->amount >= 0.5e-6)
            fprintf(out, "%s %.0f\n", (char *)paths->pdata[row->node], row->amount * 1e6);
}
