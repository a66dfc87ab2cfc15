/* Notes on what was missing, left out, estimated or changed, so that no figure misleads. */
#include <math.h>

#include "analyzer/explain/explain.h"
#include "analyzer/explain/words.h"
#include "analyzer/model/samples.h"

static const double NOTABLE_OVERHEAD = 0.05;

static void note_ranks(struct analysis *analysis)
{
    g_autoptr(GArray) absent = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH_IN (const struct rank_facts, rank, analysis->ranks)
        if (!rank->is_recorded)
            g_array_append_val(absent, rank->rank);
    g_autofree char *absent_text = capitalised(ranks_text(absent));
    if (absent->len)
        analysis_note(analysis, "%s %s not recorded%s. Means and maxima are over the other %s.",
                      absent_text, absent->len == 1 ? "was" : "were",
                      analysis->warnings->len ? ", or cannot be read" : "",
                      count_of(analysis_recorded_ranks(analysis), "rank").text);
}

static void note_depth(struct analysis *analysis)
{
    bool is_reached = false;
    FOR_EACH (const struct node, node, analysis->tree.nodes)
        is_reached |= node->depth == MOST_DEPTH;
    if (is_reached)
        analysis_note(analysis,
                      "Call paths more than %d regions deep go on under \"%s\". Look for a region "
                      "that is begun and never ended.",
                      MOST_DEPTH, analysis->tree.pool->name);
}

static void note_left_out(struct analysis *analysis)
{
    static const struct {
        enum tally tally;
        const char *noun;
        const char *reason;
    } reasons[] = {
        {TALLY_UNMATCHED, "unmatched message", "whose other end is not in the trace"},
        {TALLY_AT_EDGE, "message", "that crossed the edge of the recorded time"},
        {TALLY_UNRECORDED_PARTNER, "message", "to or from a rank that was not recorded"},
        {TALLY_HIDDEN, "message", "whose partner may be a call that the filter left out"},
        {TALLY_FOREIGN, "message", "to or from processes outside MPI_COMM_WORLD"},
        {TALLY_PARTIAL_COLLECTIVES, "collective", "that not all members recorded"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(reasons); index++)
        if (analysis->tallies[reasons[index].tally])
            analysis_note(
                analysis, "Left out of the wait states: %s %s.",
                count_of(analysis->tallies[reasons[index].tally], reasons[index].noun).text,
                reasons[index].reason);
}

static void note_clocks(struct analysis *analysis)
{
    const struct clock_shift *largest = NULL;
    FOR_EACH_IN (const struct clock_shift, shift, analysis->clock_shifts)
        largest = !largest || fabs(shift->offset_seconds) > fabs(largest->offset_seconds) ? shift
                                                                                          : largest;
    uint64_t left = analysis->tallies[TALLY_VIOLATIONS_LEFT];
    if (largest)
        analysis_note(analysis,
                      "The trace has %s. %s aligned; the most, rank %u's, by %s%s with a drift of "
                      "%.1f us a second.",
                      count_of(analysis->tallies[TALLY_VIOLATIONS], "clock violation").text,
                      analysis->clock_shifts->len == 1 ? "One clock was" : "Several clocks were",
                      largest->rank, largest->offset_seconds < 0 ? "-" : "+",
                      seconds_text(fabs(largest->offset_seconds)).text, largest->drift * 1e6);
    if (left)
        analysis_note(analysis,
                      "%s (a message that arrives before it is sent) %s: each such wait was cut to "
                      "the length of its call.",
                      count_of(left, "clock violation").text, largest ? "remained" : "found");
}

static void note_own_cost(struct analysis *analysis)
{
    const struct run_facts *run = &analysis->run;
    double flushing = analysis->totals->regions[analysis->tree.flush->id].sums[METRIC_TIME];
    if (flushing > 0)
        analysis_note(analysis,
                      "Flushes took %s, and made others wait %s. Both count as the tool's time, "
                      "not the program's.",
                      seconds_text(flushing).text,
                      seconds_text(analysis->totals->sums[METRIC_FLUSH_WAIT]).text);
    if (run->overhead_seconds > NOTABLE_OVERHEAD * run->seconds && run->overhead_seconds > 0.05)
        analysis_note(analysis,
                      "The measurement itself is a notable part of this run, and lengthens "
                      "frequent functions most. `waitline score -g` writes a filter for them.");
    FOR_EACH_IN (const struct throttled, entry, analysis->throttled)
        if (entry->region->traits & TRAIT_INLINED) {
            g_autofree char *name = place_text(entry->region);
            analysis_note(
                analysis,
                "Hooks sit in hot code that the compiler inlined, such as %s, and can keep it from "
                "being vectorised. Rebuild with `waitline --hooks=after-inlining`.",
                name);
            break;
        }
}

void explain_crowding(struct analysis *analysis)
{
    enum { MASK_WORDS = G_N_ELEMENTS(((struct usage *)NULL)->cpu_mask) };
    struct crowd {
        uint64_t mask[MASK_WORDS];
        uint64_t threads;
        uint64_t preemptions;
    };
    const GPtrArray *hosts = analysis->run.hosts;
    g_autofree struct crowd *crowds = g_new0(struct crowd, hosts->len + 1);
    FOR_EACH_IN (const struct usage, usage, analysis->usage) {
        const struct rank_facts *rank = analysis_rank(analysis, usage->rank);
        crowds[usage->host].threads += rank->has_teams ? rank->thread_count : 1;
        crowds[usage->host].preemptions += usage->preemptions;
        for (int word = 0; word < MASK_WORDS; word++)
            crowds[usage->host].mask[word] |= usage->cpu_mask[word];
    }
    for (unsigned host = 0; host < hosts->len; host++) {
        unsigned cores = 0;
        for (int word = 0; word < MASK_WORDS; word++)
            cores += __builtin_popcountll(crowds[host].mask[word]);
        if (cores && crowds[host].threads > cores) {
            analysis_note(analysis,
                          "Cores are oversubscribed: %s ranks and OpenMP threads share %s on %s, "
                          "and were switched out %s. Time in MPI and some waiting come from that.",
                          number_text(crowds[host].threads).text, count_of(cores, "core").text,
                          (char *)hosts->pdata[host],
                          count_of(crowds[host].preemptions, "time").text);
            analysis->run.is_crowded = true;
            return;
        }
    }
}

void explain_limits(struct analysis *analysis)
{
    const struct run_facts *run = &analysis->run;
    if (!run->is_complete)
        analysis_note(analysis,
                      run->is_running
                          ? "The job is still running: this is a snapshot. Calls that have not "
                            "returned count as time in MPI, not as waits."
                          : "The run is incomplete: figures cover it up to where it stopped. Calls "
                            "that never returned count as time in MPI, not as waits.");
    if (!run->has_trace && run->uses_mpi)
        analysis_note(analysis, "Wait states and their causes need a trace: run with "
                                "WAITLINE_MODE=trace. `waitline score` tells its size.");
    if (analysis->startup_seconds > 0.05 * run->seconds)
        analysis_note(analysis,
                      "MPI_Init and MPI_Finalize take %s, %s of the run. Findings and percentages "
                      "leave them out.",
                      seconds_text(analysis->startup_seconds).text,
                      percent_text(analysis->startup_seconds / run->seconds).text);
    note_ranks(analysis);
    note_depth(analysis);
    note_left_out(analysis);
    note_clocks(analysis);
    note_own_cost(analysis);
    if (analysis->tallies[TALLY_DROPPED_SAMPLES])
        analysis_note(analysis, "%s fell inside Waitline, or found no room, and %s dropped.",
                      count_of(analysis->tallies[TALLY_DROPPED_SAMPLES], "sample").text,
                      analysis->tallies[TALLY_DROPPED_SAMPLES] == 1 ? "was" : "were");
}
