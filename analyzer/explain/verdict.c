#include "analyzer/explain/verdict.h"

#include "analyzer/explain/words.h"
#include "analyzer/run/faults.h"

/* A loss of this share of the time is part of the verdict. */
static const double NOTABLE_SHARE = 0.1;

const char *share_label(const struct analysis *analysis, enum activity_share share)
{
    const struct run *run = analysis->run;
    const double *shares = analysis->breakdown.all.shares;
    const char *labels[SHARE_COUNT] = {
        [SHARE_COMPUTE] = analysis->gpus.ranks ? "Computation, and waits for GPUs" : "Computation",
        [SHARE_MPI] = !run->uses_mpi                       ? NULL
                      : analysis_knows_all_waits(analysis) ? "MPI"
                                                           : "MPI, with waits not told apart",
        [SHARE_WAITING] = analysis->breakdown.has_teams ? "Waiting or idle"
                          : (run->uses_mpi && run->rank_count > 1) || shares[SHARE_WAITING] > 0
                              ? "Waiting"
                              : NULL,
        [SHARE_IO] = "I/O",
        [SHARE_TOOL] = shares[SHARE_TOOL] > 0 ? "Waitline's buffers" : NULL,
    };
    return labels[share];
}

bool share_is_measured(const struct analysis *analysis, enum activity_share share)
{
    const struct run *run = analysis->run;
    return analysis->breakdown.all.shares[share] > 0 ||
           (share == SHARE_WAITING
                ? (run_has_waits(run) && !run_lacks_ranks(run)) || analysis->breakdown.has_teams
                : share != SHARE_IO || run->watched_io);
}

static bool is_bound_by_gpus(const struct analysis *analysis)
{
    return analysis->gpus.waiting_seconds > analysis->breakdown.main.shares[SHARE_COMPUTE] / 2;
}

static const char *share_noun(const struct analysis *analysis, enum activity_share share)
{
    const char *nouns[] = {
        [SHARE_COMPUTE] = is_bound_by_gpus(analysis) ? "the GPUs" : "computation",
        [SHARE_MPI] = "MPI",
        [SHARE_WAITING] = analysis->breakdown.has_teams ? "waiting or idling" : "waiting",
        [SHARE_IO] = "I/O"};
    return nouns[share];
}

static enum activity_share largest_share(const double *shares, enum activity_share first)
{
    enum activity_share largest = first;
    for (enum activity_share share = first; share < SHARE_TOOL; share++)
        largest = shares[share] > shares[largest] ? share : largest;
    return largest;
}

/* The share in which the finding's loss shows. */
static enum activity_share share_of_finding(const double *shares, const char *kind)
{
    if (g_str_equal(kind, "I/O"))
        return SHARE_IO;
    if (strstr(kind, "GPU") || g_str_equal(kind, "tiny kernels"))
        return largest_share(shares, SHARE_COMPUTE);
    return g_str_equal(kind, "communication") || shares[SHARE_WAITING] <= 0 ? SHARE_MPI
                                                                            : SHARE_WAITING;
}

char *verdict_text(const struct explanation *explanation)
{
    const struct analysis *analysis = explanation->analysis;
    const struct finding *first =
        explanation->findings->len ? explanation->findings->pdata[0] : NULL;
    const char *kind = first ? first->kind : "hot spot";
    if (g_str_equal(kind, "deadlock") || g_str_equal(kind, "mismatch"))
        return g_strdup("Deadlocked");
    if (g_str_equal(kind, "stopped") && !analysis->run->is_running)
        return g_strdup("Stopped before its end");
    if (g_str_equal(kind, STARVED_KIND))
        return g_strdup("Short of cores");
    const double *shares = analysis->breakdown.all.shares;
    enum activity_share largest = largest_share(shares, SHARE_COMPUTE);
    enum activity_share loss = g_str_equal(kind, "hot spot") || g_str_equal(kind, "stopped")
                                   ? largest_share(shares, SHARE_MPI)
                                   : share_of_finding(shares, kind);
    double share = share_of_run(analysis, shares[loss]);
    if (loss == largest || share < NOTABLE_SHARE)
        return g_strdup_printf("Bound by %s", share_noun(analysis, largest));
    return g_strdup_printf("%s of the time goes to %s", percent_text(share).text,
                           share_noun(analysis, loss));
}
