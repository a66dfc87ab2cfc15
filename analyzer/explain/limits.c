#include "analyzer/explain/limits.h"

#include "analyzer/explain/clocks.h"
#include "analyzer/explain/gpu_use.h"
#include "analyzer/explain/words.h"

static const double NOTABLE_OVERHEAD = 0.05;
static const double NOTABLE_BLINDNESS = 0.01;

enum { LEAST_FILTERED_VISITS = 100000 };

static void note_ranks(const struct analysis *analysis, struct notes *notes)
{
    const struct run *run = analysis->run;
    g_autoptr(GArray) absent = run_list_ranks(run, false);
    if (!absent->len)
        return;
    g_autofree char *who = capitalised(ranks_text(absent));
    notes_add(notes, "%s %s not recorded%s. Means and maxima are over the %s.%s%s", who,
              absent->len == 1 ? "was" : "were", notes->warnings->len ? ", or cannot be read" : "",
              run->rank_count - absent->len == 1
                  ? "one that was"
                  : count_of(run->rank_count - absent->len, "other rank").text,
              run->uses_mpi ? " The efficiencies and the share of waiting need all ranks." : "",
              run->uses_mpi && run->trace
                  ? " Waits, their causes and the critical path are among the recorded ones only."
                  : "");
}

static void note_depth(const struct analysis *analysis, struct notes *notes)
{
    bool is_reached = false;
    FOR_EACH (const struct node, node, analysis->run->tree.nodes)
        is_reached |= node->depth == MOST_DEPTH;
    if (is_reached)
        notes_add(notes,
                  "Call paths more than %d regions deep go on under \"%s\". Look for a region "
                  "that is begun and never ended.",
                  MOST_DEPTH, analysis->run->tree.pool->name);
}

static void note_left_out(const struct analysis *analysis, struct notes *notes)
{
    static const struct {
        enum tally tally;
        const char *noun;
        const char *reason;
    } reasons[] = {
        {TALLY_UNMATCHED, "unmatched message", "whose other end is not in the trace"},
        {TALLY_AT_EDGE, "message", "that crossed the edge of the recorded time"},
        {TALLY_UNRECORDED_PARTNER, "message", "to or from a rank that was not recorded"},
        {TALLY_HIDDEN, "message",
         "whose partner may be a call that the filter left out, or that MPI did not describe"},
        {TALLY_FOREIGN, "message", "to or from processes outside MPI_COMM_WORLD"},
        {TALLY_PARTIAL_COLLECTIVES, "collective", "that not all members recorded"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(reasons); index++)
        if (analysis->tallies[reasons[index].tally])
            notes_add(notes, "Left out of the wait states: %s %s.",
                      count_of(analysis->tallies[reasons[index].tally], reasons[index].noun).text,
                      reasons[index].reason);
}

/* By region. A call on a file leaves its time to the file's region within it. */
static double *call_seconds(const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->run->tree;
    double *seconds = g_new0(double, tree->regions->len);
    FOR_EACH (const struct node, node, tree->nodes) {
        bool is_of_call = node->region->type == TYPE_IO && node->parent->region->role == ROLE_FILE;
        seconds[(is_of_call ? node->parent : node)->region->id] +=
            analysis->totals->nodes[node->id].sums[METRIC_TIME];
    }
    return seconds;
}

static void note_blind_calls(const struct analysis *analysis, struct notes *notes)
{
    const struct run *run = analysis->run;
    unsigned ranks = MAX(run_recorded_ranks(run), 1);
    double least = NOTABLE_BLINDNESS * working_seconds(analysis);
    double seconds = 0;
    double named_seconds = 0;
    g_autoptr(GString) names = g_string_new("");
    g_autofree double *by_region = call_seconds(analysis);
    FOR_EACH (const struct region, region, run->tree.regions) {
        double own = by_region[region->id] / ranks;
        if (!(region->traits & TRAIT_BLIND))
            continue;
        seconds += own;
        if (own <= least / 4)
            continue;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", region->name);
        named_seconds += own;
    }
    if (seconds > least && names->len)
        notes_add(notes,
                  "The waits in %s are unknown: such calls take %s on the mean rank, and can wait "
                  "for other ranks, but none of that counts as waiting.",
                  names->str, seconds_text(named_seconds).text);
    double waiting = 0;
    double mute = 0;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        waiting += to_seconds(rank->blind_wait_ns) / ranks;
        mute += to_seconds(rank->mute_ns) / ranks;
    }
    if (mute > least)
        notes_add(notes,
                  "The waits in some MPI calls are unknown, since the trace has no record of their "
                  "messages: they take %s on the mean rank, and none of that counts as waiting.",
                  seconds_text(mute).text);
    /* A wait that the end of the recording cut short has no events either. */
    if (waiting > least && run->is_complete &&
        !(run->gaps.process_flags & (PROCESS_PAUSED_ONCE | PROCESS_WINDOW_CLOSED)) &&
        !run->is_trace_cut)
        notes_add(
            notes,
            "The waits for some requests are unknown, such as those of MPI_Comm_idup, file "
            "I/O or extensions of MPI: completing them takes %s on the mean rank, and none of "
            "that counts as waiting.",
            seconds_text(waiting).text);
}

/* Only then can a filter help. */
static bool has_mostly_hooks(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    double visits = 0;
    FOR_EACH (const struct region, region, run->tree.regions)
        visits += region->type == TYPE_USER
                      ? analysis->totals->regions[region->id].sums[METRIC_VISITS]
                      : 0;
    FOR_EACH_IN (const struct throttled, entry, run->throttled)
        visits += (double)entry->calls;
    return visits >= LEAST_FILTERED_VISITS && visits > analysis->totals->sums[METRIC_VISITS] / 2;
}

static void note_own_cost(const struct analysis *analysis, struct notes *notes)
{
    const struct run *run = analysis->run;
    double flushing = analysis->totals->regions[analysis->run->tree.flush->id].sums[METRIC_TIME];
    double waiting = analysis->totals->sums[METRIC_FLUSH_WAIT];
    if (flushing > 0)
        notes_add(notes, "Flushes took %s%s%s. That counts as the tool's time, not the program's.",
                  seconds_text(flushing).text, waiting > 0 ? ", and made others wait " : "",
                  waiting > 0 ? seconds_text(waiting).text : "");
    if (run->overhead_seconds > NOTABLE_OVERHEAD * run->seconds && run->overhead_seconds > 0.05)
        notes_add(notes, "The measurement itself is a notable part of this run%s",
                  has_mostly_hooks(analysis) ? ", and lengthens frequent functions most. `waitline "
                                               "score -g` writes a filter for them."
                                             : ".");
    FOR_EACH_IN (const struct throttled, entry, analysis->run->throttled)
        if (entry->region->traits & TRAIT_INLINED) {
            g_autofree char *name = place_text(entry->region);
            notes_add(
                notes,
                "Hooks sit in hot code that the compiler inlined, such as %s, and can keep it from "
                "being vectorised. Rebuild with `waitline --hooks=after-inlining`.",
                name);
            break;
        }
}

void explain_crowding(const struct run *run, struct notes *notes)
{
    const struct crowding *crowding = &run->crowding;
    if (run->is_crowded && run->is_cube)
        notes_add(notes, "Ranks lacked cores. Time in MPI, some waiting and some imbalances "
                         "come from that.");
    else if (run->is_crowded)
        notes_add(notes,
                  "Cores are oversubscribed: %s %s share %s on %s, "
                  "and were switched out %s. Time in MPI and some waiting come from that.",
                  number_text(crowding->threads).text,
                  crowding->has_teams ? "ranks and OpenMP threads" : "ranks",
                  count_of(crowding->cores, "core").text, (char *)run->hosts->pdata[crowding->host],
                  count_of(crowding->preemptions, "time").text);
}

static void note_polling(const struct analysis *analysis, struct notes *notes)
{
    const struct node *poller = analysis->poller.node;
    g_autofree char *place = poller && poller->parent ? place_text(poller->region) : NULL;
    if (poller)
        notes_add(notes,
                  "%s polls again and again, and its own time%s (%s%s) counts as work. If it "
                  "only waits there, the efficiency is too high and a replay's gains are too low: "
                  "wait with a blocking call, and measure again.",
                  place ? place : "The program",
                  poller_has_helpers(&analysis->poller) ? " with its helpers'" : "",
                  seconds_text(analysis->poller.seconds).text,
                  analysis->run->rank_count > 1 ? " on a rank that polls" : "");
}

void explain_limits(const struct analysis *analysis, struct notes *notes)
{
    const struct run *run = analysis->run;
    if (selection_is_part(&run->selection) && run->is_ours)
        notes_add(notes, "All figures are of this window, though a wait may have its cause before "
                         "it. Those by line and by file, the totals of "
                         "memory and CPU time, and the "
                         "machine's faults are kept only for the whole run, and are left out.");
    if (!run->is_complete)
        notes_add(
            notes, "%s%s",
            run->is_running ? "The job is still running: this is a snapshot."
                            : "The run is incomplete: figures cover it up to where it stopped.",
            !run->uses_mpi    ? ""
            : run->is_running ? " Calls that have not returned count as time in MPI, not as waits."
                              : " Calls that never returned count as time in MPI, not as waits.");
    if (run->is_cube)
        notes_add(notes,
                  "A Cube file has only sums: no messages, files or steps, and time before "
                  "MPI_Init and after MPI_Finalize counts as work.%s",
                  run->lacks_some_waits ? " Some waits were not recorded."
                  : run->has_stored_waits || !run->uses_mpi
                      ? ""
                      : " This one has no wait states; they need a trace.");
    else if (!run->trace && run->uses_mpi && run->rank_count > 1)
        notes_add(notes, "Wait states and their causes need a trace: run with "
                         "WAITLINE_MODE=trace. `waitline score` tells its size.");
    if (analysis->breakdown.startup_seconds > 0.05 * run->seconds)
        notes_add(notes,
                  "MPI_Init and MPI_Finalize take %s, %s of the run. Findings and percentages "
                  "leave them out.",
                  seconds_text(analysis->breakdown.startup_seconds).text,
                  percent_text(analysis->breakdown.startup_seconds / run->seconds).text);
    note_ranks(analysis, notes);
    note_depth(analysis, notes);
    note_left_out(analysis, notes);
    if (run_has_waits(run) && run->rank_count > 1)
        note_blind_calls(analysis, notes);
    note_polling(analysis, notes);
    note_gpus(analysis, notes);
    explain_clocks(analysis, notes);
    note_own_cost(analysis, notes);
    uint64_t dropped = analysis->tallies[TALLY_DROPPED_SAMPLES];
    if (dropped)
        notes_add(notes, "%s fell inside Waitline, or found no room, and %s dropped.",
                  count_of(dropped, "sample").text, dropped == 1 ? "was" : "were");
}
