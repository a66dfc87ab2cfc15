#include "analyzer/present/folded.h"

#include "analyzer/present/path_values.h"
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
    const struct calltree *tree = is_sampled ? &run->samples->tree : &run->tree;
    g_autofree double *seconds = g_new0(double, tree->nodes->len);
    FOR_EACH_ROW (const struct value, value, is_sampled ? run->samples->values : analysis->values)
        if (value->metric == METRIC_TIME && rank_list_has(ranks, value->rank))
            seconds[value->node] += value->amount;
    g_autoptr(Ledger) times = values_create();
    for (uint32_t node = 0; node < tree->nodes->len; node++)
        values_add(times, (struct value){.node = node, .amount = seconds[node]});
    g_auto(PathValues) table = path_values_of(run, tree, times, folded_path);
    FOR_EACH_ROW (const struct value, row, table.values)
        if (row->amount >= 0.5e-6)
            fprintf(out, "%s %.0f\n", (char *)table.paths->pdata[row->node], row->amount * 1e6);
}
