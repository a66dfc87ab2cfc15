#include "analyzer/present/json.h"

#include <math.h>

#include "analyzer/analysis/calls.h"
#include "analyzer/analysis/counters.h"
#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/headline.h"
#include "analyzer/explain/paths.h"
#include "analyzer/present/energy_data.h"
#include "analyzer/present/gpu_tables.h"
#include "analyzer/present/json_values.h"
#include "analyzer/present/path_values.h"

static json_t *programs_json(const struct run *run)
{
    json_t *list = json_array();
    FOR_EACH (const struct program, program, run->programs.list) {
        json_t *ranks = json_array();
        FOR_EACH_IN (const uint32_t, rank, program->ranks)
            json_array_append_new(ranks, json_integer(*rank));
        json_array_append_new(list, json_pack("{ss ss so}", "name", program->name, "command",
                                              program->command, "ranks", ranks));
    }
    return list;
}

static json_t *window_json(const struct selection *selection)
{
    if (!selection_is_part(selection))
        return json_null();
    return json_pack(
        "{so so so}", "from_seconds", json_figure(to_seconds(MAX(selection->times.from, 0))),
        "to_seconds",
        json_figure(selection->times.until < INT64_MAX ? to_seconds(selection->times.until) : NAN),
        "steps",
        selection->has_steps
            ? json_pack("[oo]", json_count(selection->first_step), json_count(selection->last_step))
            : json_null());
}

static json_t *run_json(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    uint64_t threads = 0;
    json_t *absent = json_array();
    FOR_EACH_IN (const struct rank_facts, rank, analysis->run->ranks) {
        threads += rank->is_recorded ? rank->thread_count : 0;
        if (!rank->is_recorded)
            json_array_append_new(absent, json_integer(rank->rank));
    }
    return json_pack("{ss ss si so so so sI so so so so so sb sb sb so so}", "program",
                     run->program, "command", run->command, "ranks", analysis->run->rank_count,
                     "absent_ranks", absent, "threads", json_count(threads), "hosts",
                     json_strings(run->hosts), "start_unix_seconds",
                     (json_int_t)run->start_unix_seconds, "seconds", json_figure(run->seconds),
                     "traced_seconds", json_figure(run->traced_seconds), "startup_seconds",
                     json_figure(analysis->breakdown.startup_seconds), "overhead_seconds",
                     json_figure(run->overhead_seconds), "writing_seconds",
                     json_figure(run->writing_seconds > 0 ? run->writing_seconds : NAN), "complete",
                     run->is_complete, "running", run->is_running, "has_trace", run->trace != NULL,
                     "programs", programs_json(run), "window", window_json(&run->selection));
}

static json_t *wait_json(const struct node *node)
{
    if (!node)
        return json_null();
    g_autofree char *path = node_callpath(node);
    const struct site *site = site_of_call(node);
    return json_pack("{ss ss si}", "callpath", path, "file", site ? site->file : "", "line",
                     site ? site->line : 0);
}

static json_t *finding_steps_json(const struct finding *finding)
{
    return finding->phase == PHASE_SOME_STEPS
               ? json_pack("[oo]", json_count(finding->first_step), json_count(finding->last_step))
               : json_null();
}

static json_t *steps_json(const struct analysis *analysis)
{
    const struct steps *steps = steps_of(&analysis->results);
    if (!steps || !steps->marker)
        return json_null();
    const struct history *history = history_of(&analysis->results);
    g_autofree char *path = node_callpath(steps->marker);
    return json_pack("{so ss si so so so so}", "count", json_count(steps->loop.step_count),
                     "callpath", path, "calls_per_step", steps->loop.period, "begin_seconds",
                     json_figure(to_seconds(steps->fronts[0])), "end_seconds",
                     json_figure(to_seconds(steps->fronts[steps->block_count])), "median_seconds",
                     json_figure(steps_median_seconds(steps)), "first_steady_step",
                     history ? json_count(steps_first_of(steps, history->first_steady_block))
                             : json_null());
}

static json_t *findings_json(const struct explanation *explanation)
{
    static const char *const phases[] = {
        [PHASE_START_UP] = "start-up", [PHASE_SOME_STEPS] = "steps", [PHASE_AFTER_STEPS] = "end"};
    json_t *list = json_array();
    FOR_EACH (const struct finding, finding, explanation->findings) {
        g_autofree char *path = node_callpath(finding->node);
        const struct region *region = finding->function ? finding->function : finding->node->region;
        const struct site *site = site_of_call(finding->node);
        json_array_append_new(
            list,
            json_pack("{ss ss so ss? so so so ss ss ss si ss so ss? so sb so ss?}", "kind",
                      finding->kind, "headline", finding->headline, "details",
                      json_strings(finding->details), "next_step", finding->next_step,
                      "stake_seconds", json_figure(finding->stake_seconds), "gain_seconds",
                      json_figure(finding->gain_seconds), "functions",
                      json_strings(finding->functions), "callpath", path, "function", region->name,
                      "file", site ? site->file : region->file, "line",
                      site ? site->line : region->line, "metric", metrics[finding->metric].name,
                      "rank", finding->rank == NO_ID ? json_null() : json_integer(finding->rank),
                      "program", finding->program ? finding->program->name : NULL, "wait",
                      wait_json(finding->wait), "estimated", !!(region->traits & TRAIT_ESTIMATED),
                      "steps", finding_steps_json(finding), "phase", phases[finding->phase]));
    }
    return list;
}

static json_t *function_json(const struct region *region, const struct spread *time, uint32_t ranks)
{
    return json_pack("{ss ss si so so si so so}", "function", region->name, "file", region->file,
                     "line", region->line, "mean_seconds", json_figure(time->mean), "max_seconds",
                     json_figure(time->max), "max_rank", time->max_rank, "imbalance_seconds",
                     json_figure(spread_imbalance(time)), "imbalance_percent",
                     json_figure(spread_imbalance_percent(time, ranks)));
}

static json_t *counters_json(const struct run *run, const struct counters *counters,
                             const struct region *region)
{
    json_t *object = json_object();
    const double *sums = counters_of_region(counters, region);
    FOR_EACH_IN (const uint32_t, metric, counters->metrics)
        json_object_set_new(object, run_metric(run, *metric)->name, json_figure(*sums++));
    return object;
}

static json_t *functions_json(const struct analysis *analysis)
{
    g_auto(Counters) counters = counters_of(analysis);
    json_t *list = json_array();
    uint32_t ranks = run_recorded_ranks(analysis->run);
    g_autoptr(GArray) ranking = rank_functions(analysis);
    FOR_EACH_IN (const struct ranked, ranked, ranking) {
        const struct region *region = ranked->item;
        const struct total *total = &analysis->totals->regions[region->id];
        json_t *entry = function_json(region, &total->time, ranks);
        json_object_set_new(entry, "visits",
                            region->traits & TRAIT_CALLER
                                ? json_null()
                                : json_count((uint64_t)MIN(total->sums[METRIC_VISITS], 1e18)));
        json_object_set_new(entry, "estimated", json_boolean(region->traits & TRAIT_ESTIMATED));
        if (counters.metrics->len)
            json_object_set_new(entry, "counters", counters_json(analysis->run, &counters, region));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *classes_json(const double *classes)
{
    return json_pack("{so so so so}", "scalar", json_figure(classes[INSTRUCTION_SCALAR]), "vector",
                     json_figure(classes[INSTRUCTION_VECTOR]), "memory",
                     json_figure(classes[INSTRUCTION_MEMORY]), "other",
                     json_figure(classes[INSTRUCTION_OTHER]));
}

static json_t *callees_json(const struct samples *samples, const struct region *function)
{
    json_t *list = json_array();
    g_autoptr(GArray) callees = rank_callees(samples, function, NULL);
    FOR_EACH_IN (const struct ranked, callee, callees)
        json_array_append_new(list, json_pack("{ss so}", "function", callee->name, "seconds",
                                              json_figure(callee->weight)));
    return list;
}

static json_t *samples_json(const struct analysis *analysis)
{
    const struct samples *samples = analysis->run->samples;
    if (!samples)
        return json_null();
    json_t *list = json_array();
    uint32_t ranks = run_recorded_ranks(analysis->run);
    g_autoptr(GArray) ranking = rank_sampled_functions(samples);
    FOR_EACH_IN (const struct ranked, ranked, ranking) {
        const struct sampled_function *function = samples_function(samples, ranked->item);
        json_t *entry = function_json(ranked->item, &function->time, ranks);
        json_t *counters = json_object();
        for (unsigned index = 0; index < analysis->run->counts.names->len; index++)
            json_object_set_new(counters, analysis->run->counts.names->pdata[index],
                                json_count(function->counters[index]));
        json_object_set_new(entry, "instruction_seconds", classes_json(function->classes));
        json_object_set_new(entry, "counters", counters);
        const struct region *region = ranked->item;
        bool is_call = region->type == TYPE_MPI || region->type == TYPE_IO;
        json_object_set_new(entry, "seconds", json_figure(function->seconds));
        json_object_set_new(entry, "cpu_seconds",
                            json_figure(is_call ? NAN : function->cpu_seconds));
        json_object_set_new(entry, "library_calls", callees_json(samples, region));
        json_array_append_new(list, entry);
    }
    return json_pack("{so si so so}", "count", json_count(samples->count), "hz",
                     analysis->run->sample_hz, "instruction_seconds",
                     classes_json(samples->classes), "functions", list);
}

static json_t *counts_json(const struct analysis *analysis)
{
    json_t *counts = json_object();
#define X(identifier, name) \
    json_object_set_new(counts, name, json_count(analysis->tallies[TALLY_##identifier]));
    TALLIES(X)
#undef X
    return counts;
}

static json_t *omissions_json(const struct gaps *gaps)
{
    json_t *object = json_object();
    for (int kind = 0; kind < OMISSION_COUNT; kind++)
        if (gaps->omitted[kind])
            json_object_set_new(object, omissions[kind].name, json_count(gaps->omitted[kind]));
    return object;
}

/* Without a trace, the time at OpenMP's barriers is all the waiting that is known. */
static json_t *shares_json(const struct run *run, const struct thread_shares *threads)
{
    const double *shares = threads->shares;
    double partial = threads->partial_waiting_seconds;
    return json_pack("{so so so so so so}", "computation", json_figure(shares[SHARE_COMPUTE]),
                     "mpi", json_figure(MAX(shares[SHARE_MPI] - partial, 0)), "waiting",
                     json_figure(run_has_waits(run) ? shares[SHARE_WAITING] + partial : NAN), "io",
                     json_figure(run->watched_io ? shares[SHARE_IO] : NAN), "tool",
                     json_figure(shares[SHARE_TOOL]), "openmp_waiting",
                     json_figure(threads->team_waiting_seconds));
}

static json_t *efficiency_json(const struct efficiency *efficiency)
{
    return json_pack("{so so so so so so so}", "parallel", json_figure(efficiency->parallel),
                     "load_balance", json_figure(efficiency->load_balance), "communication",
                     json_figure(efficiency->communication), "serialisation",
                     json_figure(efficiency->serialisation), "transfer",
                     json_figure(efficiency->transfer), "mpi", json_figure(efficiency->mpi),
                     "openmp", json_figure(efficiency->openmp));
}

json_t *analysis_outline_json(const struct explanation *explanation)
{
    const struct analysis *analysis = explanation->analysis;
    json_t *throttled = json_array();
    FOR_EACH_IN (const struct throttled, entry, analysis->run->throttled)
        json_array_append_new(
            throttled,
            json_pack("{ss si so so so}", "function", entry->region->name, "ranks", entry->ranks,
                      "calls", json_count(entry->calls), "seconds_per_call",
                      json_figure(entry->seconds / (double)entry->calls), "counted_calls",
                      entry->region->type == TYPE_MPI ? json_count(entry->counted_calls)
                                                      : json_null()));
    json_t *clocks = json_array();
    FOR_EACH_IN (const struct clock_shift, shift, analysis->clock_shifts)
        json_array_append_new(
            clocks,
            json_pack("{si so so so si so}", "rank", shift->rank, "offset_seconds",
                      json_figure(shift->offset_seconds), "drift", json_figure(shift->drift),
                      "wander_seconds", json_figure(shift->wander_seconds), "pieces", shift->pieces,
                      "uncertainty_seconds", json_figure(shift->uncertainty_seconds)));
    g_autofree char *headline = explain_headline(analysis);
    return json_pack("{si ss ss so so so so so so so so so so so so so so so so so}",
                     "format_version", JSON_FORMAT_VERSION, "headline", headline, "outlook",
                     explanation->outlook->str, "measured_seconds",
                     json_figure(explanation->measured_seconds), "predicted_seconds",
                     json_figure(explanation->predicted_seconds), "run", run_json(analysis),
                     "steps", steps_json(analysis), "findings", findings_json(explanation), "notes",
                     json_strings(explanation->notes.all), "seconds",
                     shares_json(analysis->run, &analysis->breakdown.all), "main_thread_seconds",
                     shares_json(analysis->run, &analysis->breakdown.main), "efficiency",
                     efficiency_json(&analysis->breakdown.efficiency), "counts",
                     counts_json(analysis), "clocks", clocks, "functions", functions_json(analysis),
                     "throttled", throttled, "samples", samples_json(analysis), "message_sizes",
                     json_counts(analysis->run->message_sizes, SIZE_CLASSES), "left_out",
                     omissions_json(&analysis->run->gaps), "gpus", gpu_use_json(analysis));
}

static json_t *file_json(const struct file_use *file)
{
    return json_pack(
        "{ss si so so so so so so so so so so so so so sb}", "path", file->path, "rank", file->rank,
        "bytes_read", json_count(file->bytes[IO_READ]), "bytes_written",
        json_count(file->bytes[IO_WRITE]), "read_seconds", json_figure(file->seconds[IO_READ]),
        "write_seconds", json_figure(file->seconds[IO_WRITE]), "metadata_seconds",
        json_figure(file->seconds[IO_METADATA]), "read_calls", json_count(file->calls[IO_READ]),
        "write_calls", json_count(file->calls[IO_WRITE]), "metadata_calls",
        json_count(file->calls[IO_METADATA]), "access_sizes",
        json_counts(file->sizes, SIZE_CLASSES), "buffered_read_calls",
        json_count(file->buffered_calls[IO_READ]), "buffered_write_calls",
        json_count(file->buffered_calls[IO_WRITE]), "buffered_read_seconds",
        json_figure(file->buffered_seconds[IO_READ]), "buffered_write_seconds",
        json_figure(file->buffered_seconds[IO_WRITE]), "buffered_seconds_estimated",
        file->is_estimated);
}

static json_t *core_times_json(const GArray *core_times)
{
    json_t *list = json_array();
    FOR_EACH_IN (const struct core_time, core_time, core_times) {
        g_autofree char *cores = core_set_text(core_time->cores);
        json_array_append_new(
            list,
            json_pack("{si so so so so so ss}", "thread", core_time->thread, "seconds",
                      json_figure(core_time->seconds), "cpu_seconds",
                      json_figure(core_time->cpu_seconds), "ready_seconds",
                      json_figure(core_time->ready_seconds), "ready_outside_mpi_seconds",
                      json_figure(core_time->working_ready_seconds), "loop_seconds",
                      json_figure(core_time->loop_seconds > 0 ? core_time->loop_seconds : NAN),
                      "allowed_cores", cores));
    }
    return list;
}

static json_t *usage_json(const struct run *run, const struct usage *usage, const GArray *over_time,
                          const GArray *core_times)
{
    json_t *points = json_array();
    FOR_EACH_IN (const struct usage_point, point, over_time)
        json_array_append_new(points,
                              json_pack("[o o o o]", json_figure((double)point->ticks / 1e9),
                                        json_count(point->resident_bytes),
                                        json_figure((double)point->cpu_ns / 1e9),
                                        json_count(point->preemptions)));
    return json_pack("{si so so so so so si so ss so}", "rank", usage->rank, "mean_resident_bytes",
                     json_figure(usage->mean_resident_bytes), "peak_resident_bytes",
                     json_count(usage->peak_resident_bytes), "node_bytes",
                     json_count(usage->node_bytes), "cpu_seconds", json_figure(usage->cpu_seconds),
                     "involuntary_switches", json_count(usage->preemptions), "cores", usage->cpus,
                     "over_time", points, "host", run->hosts->pdata[usage->host], "threads",
                     core_times_json(core_times));
}

static json_t *traffic_json(const struct traffic *traffic)
{
    return json_pack("{si si so so}", "sender", traffic->sender, "receiver", traffic->receiver,
                     "messages", json_count(traffic->messages), "bytes",
                     json_count(traffic->bytes));
}

static json_t *call_json(const struct run *run, const struct call_place *place,
                         const struct call_row *row)
{
    return json_pack("{ss ss si ss si so so so}", "function", place->function, "file", place->file,
                     "line", place->line, "call", place->call->name, "rank", row->rank, "visits",
                     json_count((uint64_t)MIN(row->visits, 1e18)), "seconds",
                     json_figure(row->seconds), "waiting_seconds",
                     json_figure(run_has_waits(run) ? row->waiting_seconds : NAN));
}

static json_t *value_json(const struct run *run, const struct value *value, const char *path)
{
    return json_pack("{ss ss si si so}", "metric", run_metric(run, value->metric)->name, "callpath",
                     path, "rank", value->rank, "thread", value->thread, "value",
                     json_figure(value->amount));
}

static void write_value(FILE *out, json_t *value, size_t style)
{
    json_dumpf(value, out, JSON_STYLE | style);
    json_decref(value);
}

/* Tables are written row by row, since they may be larger than memory. */
struct table {
    FILE *out;
    bool has_rows;
};

static void begin_table(struct table *table, const char *name)
{
    fprintf(table->out, ",\n  \"%s\": [", name);
    table->has_rows = false;
}

static void write_row(struct table *table, json_t *row)
{
    fputs(table->has_rows ? ",\n    " : "\n    ", table->out);
    write_value(table->out, row, 0);
    table->has_rows = true;
}

static void end_table(const struct table *table)
{
    fputs("\n  ]", table->out);
}

static void write_tables(FILE *out, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    struct table table = {out};
    begin_table(&table, "files");
    FOR_EACH_IN (const struct file_use, file, run->files)
        write_row(&table, file_json(file));
    end_table(&table);

    begin_table(&table, "usage");
    g_auto(LedgerReader) points = ledger_read(run->usage_points);
    g_auto(LedgerReader) core_times = ledger_read(run->core_times.threads);
    FOR_EACH_IN (const struct usage, usage, run->usage)
        write_row(&table,
                  usage_json(run, usage, analysis_usage_points(analysis, &points, usage->rank),
                             ledger_page(&core_times, usage->rank)));
    end_table(&table);

    g_autoptr(Energy) energy = energy_of(analysis);
    fputs(",\n  \"energy\": ", out);
    write_value(out, energy_json(analysis, energy), 0);
    begin_table(&table, "energy_by_node");
    FOR_EACH_IN (const struct node_energy, own, energy->nodes)
        write_row(&table, node_energy_json(analysis, own));
    end_table(&table);

    begin_table(&table, "messages");
    FOR_EACH_ROW (const struct traffic, traffic, run->traffic)
        write_row(&table, traffic_json(traffic));
    end_table(&table);

    begin_table(&table, "calls");
    g_auto(Calls) calls = calls_of(analysis);
    FOR_EACH_ROW (const struct call_row, row, calls.rows)
        write_row(&table, call_json(run, calls_place(&calls, row->place), row));
    end_table(&table);

    begin_table(&table, "gpu");
    g_autoptr(GArray) rows = LIST_OF(gpu_row);
    FOR_EACH_PAGE (page, analysis->values) {
        gpu_rows_list(run, page.rows, rows);
        FOR_EACH_IN (const struct gpu_row, row, rows)
            write_row(&table, gpu_row_json(run, row));
    }
    end_table(&table);
    begin_table(&table, "metrics");
    g_auto(PathValues) named = path_values_of(run, &run->tree, analysis->values, node_callpath);
    FOR_EACH_ROW (const struct value, value, named.values)
        write_row(&table, value_json(run, value, named.paths->pdata[value->node]));
    end_table(&table);
}

void analysis_write_json(FILE *out, const struct explanation *explanation)
{
    fputc('{', out);
    write_value(out, analysis_outline_json(explanation), JSON_EMBED | JSON_INDENT(2));
    write_tables(out, explanation->analysis);
    fputs("\n}\n", out);
}
