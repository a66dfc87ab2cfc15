#include "analyzer/explain/gpu_use.h"

#include <math.h>

static const double NOTABLE_SHARE = 0.05;

struct phrase copy_rate_text(const struct total *total)
{
    struct phrase rate = {""};
    if (total->sums[METRIC_TIME] > 0 && total->sums[METRIC_BYTES_COPIED] > 0)
        g_snprintf(rate.text, sizeof rate.text, "%s/s",
                   bytes_text(total->sums[METRIC_BYTES_COPIED] / total->sums[METRIC_TIME]).text);
    return rate;
}

static void add_work(GArray *facts, const struct analysis *analysis)
{
    static const char *const labels[] = {"To the GPU", "From the GPU", "Among GPUs"};
    const struct gpu_totals *gpus = &analysis->gpus;
    const struct total *totals = analysis->totals->nodes;
    const struct node *longest = NULL;
    FOR_EACH (const struct node, node, analysis->run->tree.nodes)
        if (node_is_kernel(node) && (!longest || totals[node->id].sums[METRIC_TIME] >
                                                     totals[longest->id].sums[METRIC_TIME]))
            longest = node;
    add_fact(facts, "Kernels", "%s, %s%s", number_text((uint64_t)gpus->kernels).text,
             seconds_text(gpus->kernel_seconds).text, gpus->ranks > 1 ? " a rank" : "");
    g_autofree char *name =
        longest && gpus->kernel_seconds > 0 ? region_short_name(longest->region) : NULL;
    if (name)
        add_fact(
            facts, "Longest", "%s, %s", name,
            percent_text(totals[longest->id].sums[METRIC_TIME] / gpus->ranks / gpus->kernel_seconds)
                .text);
    for (int way = COPY_TO_GPU; way <= COPY_AMONG_GPUS; way++) {
        const struct total *total =
            &analysis->totals->regions[analysis->run->tree.stand_ins[way]->id];
        struct phrase rate = copy_rate_text(total);
        if (total->sums[METRIC_VISITS] > 0)
            add_fact(facts, labels[way], "%s%s%s",
                     bytes_text(total->sums[METRIC_BYTES_COPIED]).text, *rate.text ? " at " : "",
                     rate.text);
    }
}

static void add_share(GArray *facts, const char *label, double share)
{
    add_fact(facts, label, "%s", isnan(share) ? "not measured" : percent_text(share).text);
}

void describe_gpus(struct panel *panel, const struct analysis *analysis)
{
    const struct gpu_totals *gpus = &analysis->gpus;
    if (!gpus->ranks)
        return;
    const GArray *streams = analysis->run->streams;
    if (streams->len && *g_array_index(streams, struct stream, 0).model)
        add_fact(panel->facts, "Model", "%s", g_array_index(streams, struct stream, 0).model);
    add_share(panel->facts, "Busy", gpus->busy_share);
    add_work(panel->facts, analysis);
    add_share(panel->facts, "Hosts wait",
              isnan(gpus->waiting_seconds) ? NAN : share_of_run(analysis, gpus->waiting_seconds));
    if (gpus->fullest)
        add_fact(panel->facts, "Peak memory", "%s on rank %u",
                 bytes_text((double)gpus->fullest->peak_gpu_bytes).text, gpus->fullest->rank);
    else
        add_fact(panel->facts, "Peak memory", "not measured");
    panel->footnote = "A rate is the bytes over the time of their copies.";
}

void note_gpus(const struct analysis *analysis, struct notes *notes)
{
    uint64_t guessed = analysis->tallies[TALLY_GUESSED_LAUNCHES];
    uint64_t unknown = analysis->tallies[TALLY_UNKNOWN_LAUNCHES];
    uint64_t dropped = analysis->tallies[TALLY_DROPPED_GPU_WORK];
    if (dropped)
        notes_add(notes,
                  "Left out: %s of the kernels and copies, which the GPU's library lost, or which "
                  "had not ended. Waits for those count as calls that do not wait.",
                  number_text(dropped).text);
    if (analysis->gpus.ranks && !analysis->gpus.has_calls) {
        notes_add(notes, "The hosts' calls for their GPUs were not recorded. Waits for GPUs count "
                         "as the hosts' work, and no change to a kernel shows in a replay.");
        return;
    }
    if (share_of_run(analysis, analysis->gpus.loose_seconds) >= NOTABLE_SHARE)
        notes_add(notes,
                  "Threads outside OpenMP wait %s a rank for GPUs. A main thread's wait for them "
                  "counts as its work, so a faster kernel gains too little in a replay.",
                  seconds_text(analysis->gpus.loose_seconds).text);
    if (guessed)
        notes_add(notes,
                  "The trace does not tell which call launched %s of the kernels and copies. That "
                  "is guessed from their order and their times, and a replay rests on the guess.",
                  number_text(guessed).text);
    if (unknown)
        notes_add(notes,
                  "The trace lacks the launch of %s of the kernels and copies. A replay starts "
                  "them no earlier on their host's time line.",
                  number_text(unknown).text);
}
