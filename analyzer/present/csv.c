#include "analyzer/present/csv.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/analysis/calls.h"
#include "analyzer/present/csv_fields.h"
#include "analyzer/present/energy_data.h"
#include "analyzer/present/gpu_tables.h"
#include "analyzer/present/path_values.h"
#include "analyzer/steps/steps.h"

static void write_metrics(FILE *out, const struct analysis *analysis)
{
    fputs("metric,callpath,rank,thread,value\r\n", out);
    g_auto(PathValues) table =
        path_values_of(analysis->run, &analysis->run->tree, analysis->values, node_callpath);
    FOR_EACH_ROW (const struct value, row, table.values) {
        if (row->amount < 0.5e-9)
            continue;
        const struct metric_description *metric = run_metric(analysis->run, row->metric);
        write_field(out, metric->name);
        write_field(out, table.paths->pdata[row->node]);
        fprintf(out, "%u,%u,%.*f\r\n", row->rank, row->thread,
                metric_is_seconds(metric) || row->amount != rint(row->amount) ? 9 : 0, row->amount);
    }
}

static void write_files(FILE *out, const struct analysis *analysis)
{
    fputs("path,rank,bytes_read,bytes_written,read_seconds,write_seconds,metadata_seconds,read_"
          "calls,write_calls,metadata_calls,buffered_read_calls,buffered_write_calls,"
          "buffered_read_seconds,buffered_write_seconds,buffered_seconds_estimated\r\n",
          out);
    FOR_EACH_IN (const struct file_use, file, analysis->run->files) {
        write_field(out, file->path);
        fprintf(out,
                "%u,%" PRIu64 ",%" PRIu64 ",%.9f,%.9f,%.9f,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",",
                file->rank, file->bytes[IO_READ], file->bytes[IO_WRITE], file->seconds[IO_READ],
                file->seconds[IO_WRITE], file->seconds[IO_METADATA], file->calls[IO_READ],
                file->calls[IO_WRITE], file->calls[IO_METADATA]);
        fprintf(out, "%" PRIu64 ",%" PRIu64 ",%.9f,%.9f,%d\r\n", file->buffered_calls[IO_READ],
                file->buffered_calls[IO_WRITE], file->buffered_seconds[IO_READ],
                file->buffered_seconds[IO_WRITE], file->is_estimated);
    }
}

/* The entries are of one function and rank. Returns the first that belongs to another line. */
static const struct sampled_line *write_line(FILE *out, const struct samples *samples,
                                             const struct sampled_line *first,
                                             const struct sampled_line *end)
{
    double seconds = 0;
    double library_seconds = 0;
    const struct sampled_line *longest = NULL;
    const struct sampled_line *line = first;
    for (; line < end && line->file == first->file && line->line == first->line; line++) {
        bool is_library = line->callee && line->region == line->holder;
        seconds += line->seconds;
        library_seconds += is_library ? line->seconds : 0;
        longest = is_library && (!longest || line->seconds > longest->seconds) ? line : longest;
    }
    write_field(out, ((const struct region *)samples->tree.regions->pdata[first->region])->name);
    write_field(out, first->file);
    fprintf(out, "%u,%u,%.9f,%.9f,", first->line, first->rank, seconds, library_seconds);
    write_last_field(out, longest ? longest->callee->name : "");
    fputs("\r\n", out);
    return line;
}

static void write_lines(FILE *out, const struct analysis *analysis)
{
    fputs("function,file,line,rank,seconds,library_seconds,library_function\r\n", out);
    const struct samples *samples = analysis->run->samples;
    if (!samples)
        return;
    FOR_EACH_PAGE (page, samples->lines) {
        const struct sampled_line *line = (const struct sampled_line *)page.rows->data;
        for (const struct sampled_line *end = line + page.rows->len; line < end;)
            line = write_line(out, samples, line, end);
    }
}

static void write_calls(FILE *out, const struct analysis *analysis)
{
    fputs("function,file,line,call,rank,visits,seconds,waiting_seconds\r\n", out);
    g_auto(Calls) calls = calls_of(analysis);
    FOR_EACH_ROW (const struct call_row, row, calls.rows) {
        const struct call_place *place = calls_place(&calls, row->place);
        write_field(out, place->function);
        write_field(out, place->file);
        fprintf(out, "%u,", place->line);
        write_field(out, place->call->name);
        fprintf(out, "%u,%.0f,%.9f,", row->rank, row->visits, row->seconds);
        if (run_has_waits(analysis->run))
            fprintf(out, "%.9f", row->waiting_seconds);
        fputs("\r\n", out);
    }
}

static void write_messages(FILE *out, const struct analysis *analysis)
{
    fputs("sender,receiver,messages,bytes\r\n", out);
    FOR_EACH_ROW (const struct traffic, row, analysis->run->traffic)
        fprintf(out, "%u,%u,%" PRIu64 ",%" PRIu64 "\r\n", row->sender, row->receiver, row->messages,
                row->bytes);
}

static void write_steps(FILE *out, const struct analysis *analysis)
{
    fputs("step,rank,begin_seconds,seconds,waiting_seconds\r\n", out);
    const struct steps *steps = steps_of(&analysis->results);
    if (!steps)
        return;
    FOR_EACH_ROW (const struct step_row, row, steps->rows)
        fprintf(out, "%" PRIu64 ",%u,%.9f,%.9f,%.9f\r\n", row->step, row->rank,
                to_seconds(row->begin_ns), to_seconds(row->ns), to_seconds(row->waiting_ns));
}

const struct csv_table *csv_table_named(const char *name)
{
    static const struct csv_table tables[] = {
        {"metrics", write_metrics}, {"files", write_files},       {"lines", write_lines},
        {"calls", write_calls},     {"messages", write_messages}, {"steps", write_steps},
        {"gpu", write_gpu_csv},     {"energy", energy_write_csv}};
    for (size_t index = 0; index < G_N_ELEMENTS(tables); index++)
        if (g_ascii_strcasecmp(name, tables[index].name) == 0)
            return &tables[index];
    return NULL;
}
