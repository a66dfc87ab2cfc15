#include "analyzer/present/gpu_tables.h"

#include <math.h>

#include "analyzer/explain/gpu_use.h"
#include "analyzer/explain/telling.h"
#include "analyzer/present/csv_fields.h"
#include "analyzer/present/layout.h"
#include "analyzer/present/rows.h"

static void add_row(struct table *table, const struct analysis *analysis, const struct node *node)
{
    const struct total *total = &analysis->totals->nodes[node->id];
    const struct node *call =
        gpu_call_for(analysis->run, gpu_results_of(&analysis->results), node->region, NO_ID, false);
    g_autofree char *name = region_short_name(node->region);
    g_autofree char *from = call && call->parent->parent ? caller_text(call) : g_strdup("-");
    bool is_kernel = node_is_kernel(node);
    table_add(table, seconds_text(total->sums[METRIC_TIME]).text,
              number_text((uint64_t)MIN(total->sums[METRIC_VISITS], 1e18)).text,
              is_kernel ? "" : bytes_text(total->sums[METRIC_BYTES_COPIED]).text,
              copy_rate_text(total).text, name, from);
}

void append_gpu_work(GString *text, const struct analysis *analysis)
{
    g_autoptr(GArray) ranking = LIST_OF(ranked);
    FOR_EACH (const struct node, node, analysis->run->tree.nodes) {
        double seconds = analysis->totals->nodes[node->id].sums[METRIC_TIME];
        if (node_is_gpu_work(node) && seconds > 0)
            g_array_append_vals(ranking, &(struct ranked){node, seconds, node->region->name}, 1);
    }
    if (!ranking->len)
        return;
    rankings_sort(ranking);
    append_title(text, analysis, "Kernels and copies", NULL);
    struct table table;
    table_init(&table, "rrrrll");
    table_add(&table, "time", "visits", "bytes", "rate", "work", "mostly launched in");
    for (unsigned index = 0; index < MIN(ranking->len, MOST_ROWS); index++)
        add_row(&table, analysis, g_array_index(ranking, struct ranked, index).item);
    table_finish(&table, text, "  ");
    append_rest(text, ranking->len, MOST_ROWS, "smaller one", "--table gpu");
}

void append_gpu_use(GString *text, const struct analysis *analysis)
{
    const struct gpu_totals *gpus = &analysis->gpus;
    const struct gpu_efficiency *efficiency = &gpus->efficiency;
    if (!gpus->ranks)
        return;
    g_autoptr(GString) words = g_string_new("");
    if (isnan(efficiency->parallel))
        g_string_append(words, "efficiency not measured");
    else
        g_string_printf(
            words, "parallel %s = load balance %s x communication %s x orchestration %s",
            percent_text(efficiency->parallel).text, percent_text(efficiency->load_balance).text,
            percent_text(efficiency->communication).text,
            percent_text(efficiency->orchestration).text);
    if (!isnan(efficiency->offload))
        g_string_append_printf(words, "; offload %s", percent_text(efficiency->offload).text);
    if (gpus->fullest)
        g_string_append_printf(words, ". At most %s are allocated (rank %u).",
                               bytes_text((double)gpus->fullest->peak_gpu_bytes).text,
                               gpus->fullest->rank);
    append_paragraph(text, "GPUs:       ", words->str);
}

static const char *kind_of(const struct gpu_row *row)
{
    return node_is_kernel(row->node) ? "kernel" : "copy";
}

/* A Cube file has only the number. */
static char *stream_name(const struct run *run, const struct gpu_row *row)
{
    const struct stream *stream = run_stream(run, row->rank, row->thread);
    return stream ? g_strdup(stream->name) : g_strdup_printf("%u", row->thread);
}

void write_gpu_csv(FILE *out, const struct analysis *analysis)
{
    fputs("kind,name,rank,stream,visits,seconds,bytes\r\n", out);
    g_autoptr(GArray) rows = LIST_OF(gpu_row);
    FOR_EACH_PAGE (page, analysis->values) {
        gpu_rows_list(analysis->run, page.rows, rows);
        FOR_EACH_IN (const struct gpu_row, row, rows) {
            g_autofree char *stream = stream_name(analysis->run, row);
            write_field(out, kind_of(row));
            write_field(out, row->node->region->name);
            fprintf(out, "%u,", row->rank);
            write_field(out, stream);
            fprintf(out, "%.0f,%.9f,%.0f\r\n", row->visits, row->seconds, row->bytes);
        }
    }
}

json_t *gpu_use_json(const struct analysis *analysis)
{
    const struct gpu_totals *gpus = &analysis->gpus;
    const struct gpu_efficiency *efficiency = &gpus->efficiency;
    if (!gpus->ranks)
        return json_null();
    return json_pack(
        "{si so so so so so so s{so so so so so}}", "ranks", gpus->ranks, "busy_share",
        json_figure(gpus->busy_share), "kernel_seconds", json_figure(gpus->kernel_seconds),
        "copy_seconds", json_figure(gpus->copy_seconds), "call_seconds",
        json_figure(gpus->call_seconds), "waiting_seconds", json_figure(gpus->waiting_seconds),
        "peak_bytes", gpus->fullest ? json_count(gpus->fullest->peak_gpu_bytes) : json_null(),
        "efficiency", "offload", json_figure(efficiency->offload), "parallel",
        json_figure(efficiency->parallel), "load_balance", json_figure(efficiency->load_balance),
        "communication", json_figure(efficiency->communication), "orchestration",
        json_figure(efficiency->orchestration));
}

json_t *gpu_row_json(const struct run *run, const struct gpu_row *row)
{
    g_autofree char *stream = stream_name(run, row);
    return json_pack("{ss ss si ss si so so so}", "kind", kind_of(row), "name",
                     row->node->region->name, "rank", row->rank, "stream", stream, "thread",
                     row->thread, "visits", json_count((uint64_t)MIN(row->visits, 1e18)), "seconds",
                     json_figure(row->seconds), "bytes",
                     json_count((uint64_t)MIN(row->bytes, 1e18)));
}
