#include "analyzer/analysis/analysis.h"

static struct ledger *gather_values(const struct run *run, const struct results *results)
{
    g_autoptr(Ledger) found = values_create();
    FOR_EACH_IN (const struct results_entry, entry, results->entries)
        if (entry->result.values)
            FOR_EACH_PAGE (page, entry->result.values)
                ledger_add_page(found, page.key, page.rows);
    run_gather_values(run, found);
    g_auto(LedgerReader) profile = ledger_read(run->profile);
    g_auto(LedgerReader) passes = ledger_read(found);
    struct ledger *values = values_create();
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        ledger_page(&profile, rank);
        ledger_page(&passes, rank);
        g_array_append_vals(profile.rows, passes.rows->data, passes.rows->len);
        values_join(profile.rows, run->metrics);
        ledger_add_page(values, rank, profile.rows);
    }
    return values;
}

static int64_t *usage_shifts_of(const struct run *run, const struct graph *graph)
{
    int64_t *shifts = g_new0(int64_t, run->rank_count);
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        if (graph && rank->last_time != NO_TIME)
            shifts[rank->rank] =
                clocks_aligned(graph->clocks, run->trace->first_locations[rank->rank],
                               rank->last_time) -
                rank->last_time;
    return shifts;
}

struct analysis *analysis_create(const struct run *run, const struct graph *graph,
                                 struct results results)
{
    struct analysis *analysis = g_new(struct analysis, 1);
    *analysis = (struct analysis){run, results, .clock_shifts = LIST_OF(clock_shift),
                                  .usage_shifts_ns = usage_shifts_of(run, graph),
                                  .values = gather_values(run, &results)};
    for (int tally = 0; tally < TALLY_COUNT; tally++)
        analysis->tallies[tally] = run->tallies[tally] + (graph ? graph->tallies[tally] : 0);
    if (graph)
        clocks_list_shifts(graph->clocks, analysis->clock_shifts);
    analysis->totals = totals_create(run, analysis->values, NULL);
    analysis->breakdown = breakdown_of(run, analysis->values, analysis_knows_all_waits(analysis));
    analysis->gpus = gpu_totals_of(run, analysis->values, gpu_results_of(&results),
                                   analysis->breakdown.useful_seconds);
    analysis->poller =
        poller_find(run, analysis->values, analysis->totals, working_seconds(analysis));
    return analysis;
}

void analysis_destroy(struct analysis *analysis)
{
    results_deinit(&analysis->results);
    g_array_unref(analysis->clock_shifts);
    ledger_destroy(analysis->values);
    g_free(analysis->usage_shifts_ns);
    breakdown_deinit(&analysis->breakdown);
    totals_destroy(analysis->totals);
    g_free(analysis);
}

const GArray *analysis_usage_points(const struct analysis *analysis, struct ledger_reader *reader,
                                    uint32_t rank)
{
    ledger_page(reader, rank);
    FOR_EACH_IN (struct usage_point, point, reader->rows)
        point->ticks = MAX((int64_t)point->ticks + analysis->usage_shifts_ns[rank], 0);
    return reader->rows;
}

bool analysis_has_whole_trace(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    bool is_whole = run->trace
                        ? run->traced_seconds >= run->seconds && !analysis->tallies[TALLY_HIDDEN]
                        : run->has_stored_waits && !run->lacks_some_waits;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        is_whole &= rank->is_recorded && !rank->damage;
    return is_whole;
}

bool analysis_knows_all_waits(const struct analysis *analysis)
{
    return analysis->run->is_complete && analysis_has_whole_trace(analysis);
}

double working_seconds(const struct analysis *analysis)
{
    double seconds = 0;
    for (int share = 0; share < SHARE_COUNT; share++)
        seconds += analysis->breakdown.all.shares[share];
    return seconds;
}

double share_of_run(const struct analysis *analysis, double seconds)
{
    return CLAMP(seconds / MAX(working_seconds(analysis), 1e-9), 0, 1);
}
