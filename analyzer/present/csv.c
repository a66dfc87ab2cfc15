#include "analyzer/present/csv.h"

#include <inttypes.h>

#include "runtime/support/lookup.h"

/* A spreadsheet takes a field that starts with one of these for a formula. */
#define FORMULA_STARTS "=+-@\t\r"

static void write_field(FILE *out, const char *text)
{
    bool is_quoted = strpbrk(text, ",\"\r\n") != NULL;
    fputs(is_quoted ? "\"" : "", out);
    if (*text && strchr(FORMULA_STARTS, *text))
        fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(is_quoted ? "\"," : ",", out);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static int compare_values(const void *left, const void *right)
{
    const struct value *first = left;
    const struct value *second = right;
    if (first->metric != second->metric)
        return strcmp(metrics[first->metric].name, metrics[second->metric].name);
    if (first->node != second->node)
        return COMPARE(first->node, second->node);
    return COMPARE(pair_key(first->rank, first->thread), pair_key(second->rank, second->thread));
}

GArray *values_by_path(const struct calltree *tree, const GArray *values,
                       char *(*name_path)(const struct node *node), GPtrArray **paths)
{
    /* Static functions of one name give different nodes the same path. Their values are added. */
    g_autofree char **of_node = g_new0(char *, tree->nodes->len);
    *paths = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const struct node, node, tree->nodes)
        g_ptr_array_add(*paths, of_node[node->id] = name_path(node));
    g_ptr_array_sort(*paths, compare_paths);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned index = 0; index < (*paths)->len; index++)
        g_hash_table_insert(places, (*paths)->pdata[index], GUINT_TO_POINTER(index));
    g_autofree uint32_t *place_of = g_new(uint32_t, tree->nodes->len);
    for (unsigned node = 0; node < tree->nodes->len; node++)
        place_of[node] = GPOINTER_TO_UINT(g_hash_table_lookup(places, of_node[node]));
    GArray *rows = g_array_copy((GArray *)values);
    FOR_EACH_IN (struct value, row, rows)
        row->node = place_of[row->node];
    values_join(rows, compare_values);
    return rows;
}

static void write_metrics(FILE *out, const struct analysis *analysis)
{
    fputs("metric,callpath,rank,thread,value\r\n", out);
    g_autoptr(GPtrArray) paths = NULL;
    g_autoptr(GArray) rows =
        values_by_path(&analysis->run->tree, analysis->values, node_callpath, &paths);
    FOR_EACH_IN (const struct value, row, rows) {
        if (row->amount < 0.5e-9)
            continue;
        write_field(out, metrics[row->metric].name);
        write_field(out, paths->pdata[row->node]);
        fprintf(out, "%u,%u,%.*f\r\n", row->rank, row->thread,
                metric_is_seconds(row->metric) ? 9 : 0, row->amount);
    }
}

static void write_files(FILE *out, const struct analysis *analysis)
{
    fputs("path,rank,bytes_read,bytes_written,read_seconds,write_seconds,metadata_seconds,read_"
          "calls,write_calls,metadata_calls\r\n",
          out);
    FOR_EACH_IN (const struct file_use, file, analysis->run->files) {
        write_field(out, file->path);
        fprintf(out,
                "%u,%" PRIu64 ",%" PRIu64 ",%.9f,%.9f,%.9f,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\r\n",
                file->rank, file->bytes[IO_READ], file->bytes[IO_WRITE], file->seconds[IO_READ],
                file->seconds[IO_WRITE], file->seconds[IO_METADATA], file->calls[IO_READ],
                file->calls[IO_WRITE], file->calls[IO_METADATA]);
    }
}

static void write_lines(FILE *out, const struct analysis *analysis)
{
    fputs("function,file,line,rank,seconds\r\n", out);
    if (!analysis->run->samples)
        return;
    FOR_EACH_IN (const struct sampled_line, line, analysis->run->samples->lines) {
        write_field(
            out, ((const struct region *)analysis->run->samples->tree.regions->pdata[line->region])
                     ->name);
        write_field(out, line->file);
        fprintf(out, "%u,%u,%.9f\r\n", line->line, line->rank, line->seconds);
    }
}

static int compare_traffic(const void *left, const void *right)
{
    const struct traffic *first = left;
    const struct traffic *second = right;
    return COMPARE(pair_key(first->sender, first->receiver),
                   pair_key(second->sender, second->receiver));
}

GArray *sorted_traffic(const struct analysis *analysis)
{
    GArray *rows = g_array_copy(analysis->run->traffic);
    g_array_sort(rows, compare_traffic);
    return rows;
}

static void write_messages(FILE *out, const struct analysis *analysis)
{
    fputs("sender,receiver,messages,bytes\r\n", out);
    g_autoptr(GArray) rows = sorted_traffic(analysis);
    FOR_EACH_IN (const struct traffic, row, rows)
        fprintf(out, "%u,%u,%" PRIu64 ",%" PRIu64 "\r\n", row->sender, row->receiver, row->messages,
                row->bytes);
}

const struct csv_table *csv_table_named(const char *name)
{
    static const struct csv_table tables[] = {{"metrics", write_metrics},
                                              {"files", write_files},
                                              {"lines", write_lines},
                                              {"messages", write_messages}};
    for (size_t index = 0; index < G_N_ELEMENTS(tables); index++)
        if (g_ascii_strcasecmp(name, tables[index].name) == 0)
            return &tables[index];
    return NULL;
}
