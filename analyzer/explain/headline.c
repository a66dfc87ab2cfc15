#include "analyzer/explain/headline.h"

#include <math.h>

static const double NOTABLE_SHARE_ON_OTHER_THREADS = 0.05;

static bool has_mpi_on_other_threads(const struct analysis *analysis)
{
    return share_of_run(analysis, analysis->breakdown.others_mpi_seconds) >=
           NOTABLE_SHARE_ON_OTHER_THREADS;
}

static const char *whose_time(const struct analysis *analysis)
{
    return analysis->breakdown.has_teams        ? " threads'"
           : has_mpi_on_other_threads(analysis) ? " main threads'"
                                                : "";
}

char *programs_text(const struct run *run)
{
    const GPtrArray *programs = run->programs.list;
    unsigned shown = programs->len > MOST_PROGRAMS_NAMED ? MOST_PROGRAMS_NAMED - 1 : programs->len;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned id = 0; id < shown; id++) {
        const struct program *program = programs->pdata[id];
        g_autofree char *ranks = ranks_text(program->ranks);
        g_ptr_array_add(names, g_strdup_printf("%s (%s)", program->name, ranks));
    }
    if (shown < programs->len)
        g_ptr_array_add(names, g_strdup(count_of(programs->len - shown, "more program").text));
    return list_text(names);
}

static void append_share_in_mpi(GString *text, const struct analysis *analysis)
{
    const struct breakdown *breakdown = &analysis->breakdown;
    struct phrase share = percent_text(share_of_run(
        analysis, breakdown->all.shares[SHARE_MPI] + breakdown->all.shares[SHARE_WAITING] -
                      breakdown->all.team_waiting_seconds));
    const char *threads = whose_time(analysis);
    if (!run_lacks_ranks(analysis->run)) {
        g_string_append_printf(text, ": %s of the%s time is spent in MPI.", share.text, threads);
        return;
    }
    g_autoptr(GArray) recorded = run_list_ranks(analysis->run, true);
    g_autofree char *who =
        recorded->len == 1
            ? ranks_text(recorded)
            : g_strdup_printf("the %s", count_of(recorded->len, "recorded rank").text);
    g_string_append_printf(text, ": %s%s %s of %s%s time in MPI.", who,
                           recorded->len == 1 ? ", the only one recorded, spends" : " spend",
                           share.text, recorded->len == 1 ? "its" : "their", threads);
}

static void append_gpus(GString *text, const struct analysis *analysis)
{
    const struct gpu_totals *gpus = &analysis->gpus;
    if (isnan(gpus->busy_share))
        g_string_append_printf(text, " Kernels take %s%s.", seconds_text(gpus->kernel_seconds).text,
                               gpus->ranks > 1 ? " a rank" : "");
    else
        g_string_append_printf(text, " The %s busy for %s of the time.",
                               gpu_results_of(&analysis->results)->loads->len > 1 ? "GPUs are"
                                                                                  : "GPU is",
                               percent_text(gpus->busy_share).text);
}

char *explain_headline(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    g_autofree char *programs = run_is_coupled(run) ? programs_text(run) : NULL;
    GString *text = g_string_new(programs ? programs : run->program);
    if (run->uses_mpi || analysis->run->rank_count > 1)
        g_string_append_printf(text, " on %s", count_of(analysis->run->rank_count, "rank").text);
    g_autofree char *window = selection_text(&run->selection);
    g_string_append_printf(text, "%s%s, %s", *window ? ", " : "", window,
                           seconds_text(run->seconds).text);
    if (!run->is_complete)
        g_string_append(text, run->is_running ? " so far (still running)" : " (incomplete)");
    const struct breakdown *breakdown = &analysis->breakdown;
    bool is_alone = analysis_is_serial(analysis);
    bool tells_waiting = run->uses_mpi && !is_alone && analysis_knows_all_waits(analysis);
    if (tells_waiting)
        g_string_append_printf(
            text, ": %s of the%s time is spent waiting%s.",
            percent_text(share_of_run(analysis, breakdown->all.shares[SHARE_WAITING])).text,
            whose_time(analysis),
            breakdown->has_teams   ? " or idle"
            : analysis->gpus.ranks ? " in MPI"
                                   : "");
    else if (run->uses_mpi)
        append_share_in_mpi(text, analysis);
    else
        g_string_append(text, ": no MPI call was recorded.");
    if (!tells_waiting && breakdown->has_teams)
        g_string_append_printf(
            text, " The OpenMP threads wait or idle for %s of their time.",
            percent_text(share_of_run(analysis, breakdown->all.team_waiting_seconds)).text);
    if (has_mpi_on_other_threads(analysis))
        g_string_append_printf(text,
                               " Other threads spend %s a rank in MPI, which the efficiencies "
                               "leave out.",
                               seconds_text(breakdown->others_mpi_seconds).text);
    else if (!is_alone && !isnan(analysis->breakdown.efficiency.parallel))
        g_string_append_printf(text, " Parallel efficiency is %s.",
                               percent_text(analysis->breakdown.efficiency.parallel).text);
    if (analysis->gpus.ranks)
        append_gpus(text, analysis);
    return g_string_free(text, false);
}

static const double NOTABLE_WRITING = 0.005; /* of the run */

char *overhead_text(const struct run *run)
{
    if (selection_is_part(&run->selection))
        return g_strdup("not known for a window");
    if (!(run->overhead_seconds > 0))
        return g_strdup("not measured");
    GString *text = g_string_new("");
    g_string_printf(text, "about %s, %s of the run (estimated)",
                    seconds_text(run->overhead_seconds).text,
                    percent_text(MIN(run->overhead_seconds / MAX(run->seconds, 1e-9), 1)).text);
    if (run->writing_seconds >= NOTABLE_WRITING * run->seconds && run->writing_seconds > 0)
        g_string_append_printf(text, ", and %s after it to write the trace",
                               seconds_text(run->writing_seconds).text);
    return g_string_free(text, false);
}

const char *rate_definition(const struct run *run)
{
    return run->rank_count == 1
               ? "A rate is the bytes over the time spent reading or writing them."
               : "A rate is all ranks' bytes over the slowest rank's time reading or writing them.";
}

struct phrase mean_rank_text(const struct run *run, const struct program *program)
{
    struct phrase phrase = {""};
    if (program->ranks->len > 1)
        g_snprintf(phrase.text, sizeof phrase.text, " on the mean%s rank",
                   run_lacks_ranks(run) ? " recorded" : "");
    else if (run->rank_count > 1)
        g_snprintf(phrase.text, sizeof phrase.text, " on rank %u",
                   g_array_index(program->ranks, uint32_t, 0));
    return phrase;
}
