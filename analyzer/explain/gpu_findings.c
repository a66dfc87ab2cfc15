#include "analyzer/explain/gpu_findings.h"

#include "analyzer/explain/headline.h"
#include "analyzer/explain/sampled.h"
#include "analyzer/explain/waiters.h"
#include "analyzer/explain/words.h"
#include "analyzer/fixes/gpus.h"

static const struct node *call_for(const struct telling *telling, const struct node *work,
                                   uint32_t rank, bool waits)
{
    const struct analysis *analysis = telling->analysis;
    return gpu_call_for(analysis->run, gpu_results_of(&analysis->results), work->region, rank,
                        waits);
}

/* By its caller, or by itself if it has none. */
static char *call_place_text(const struct node *call)
{
    return call->parent->parent ? caller_text(call) : region_short_name(call->region);
}

void tell_launch(const struct telling *telling, struct finding *finding, const struct node *work)
{
    const struct node *call = node_is_gpu_work(work) ? call_for(telling, work, NO_ID, false) : NULL;
    g_autofree char *place = call && call->parent->parent ? caller_text(call) : NULL;
    if (place)
        finding_detail(finding, "%s in %s.",
                       node_is_kernel(work) ? "It is launched" : "Most copies are started", place);
}

static void tell_chain(const struct telling *telling, struct finding *finding)
{
    const struct node *sync = call_for(telling, telling->fix->node, finding->rank, true);
    if (!sync)
        return;
    g_autoptr(GArray) waiters = g_array_new(false, false, sizeof(uint32_t));
    const struct node *symptom = find_waiters(telling, waiters);
    g_autofree char *place = call_place_text(sync);
    g_autofree char *host =
        finding->rank == NO_ID ? g_strdup("its host") : g_strdup_printf("rank %u", finding->rank);
    g_autofree char *others = symptom ? ranks_text(waiters) : NULL;
    g_autofree char *rest =
        symptom ? g_strdup_printf(", and %s for %s in %s", others, host, symptom->region->name)
                : NULL;
    finding->wait = sync;
    finding_detail(finding, "%s waits for it in %s%s.", capitalised(host), place, rest ? rest : "");
}

void tell_gpu_waiters(const struct telling *telling, struct finding *finding)
{
    const struct fix *fix = telling->fix;
    tell_chain(telling, finding);
    if (fix->unevenness == UNEVEN_FOR_GOOD && !fix->is_lack)
        finding_detail(finding, "It takes %s there, against %s.",
                       seconds_text(fix->total.time.max).text,
                       seconds_text(fix->total.time.mean).text);
    tell_launch(telling, finding, fix->node);
}

void tell_idle_gpu(struct telling *telling)
{
    const struct fix *fix = telling->fix;
    bool is_mpi = fix->region->type == TYPE_MPI;
    g_autofree char *name =
        is_mpi ? where_of_fix(telling, total_busy) : name_of_cause(fix->node, false);
    struct finding *finding =
        tell(telling, "idle GPU",
             g_strdup_printf("The GPU idles for %s%s while its host %s in %s%s.",
                             seconds_text(fix->stake_seconds).text,
                             mean_rank_text(telling->analysis->run, fix->program).text,
                             is_mpi ? "communicates" : "works", name, estimate_mark(fix->region)));
    tell_function(finding, fix->node);
    tell_next_step(
        telling, finding, "Overlapping the two",
        is_mpi
            ? "launch the work that does not need this data before the call"
            : "launch the next kernels before this code and wait after it, or move it to the GPU");
}

void tell_copies(struct telling *telling)
{
    double seconds = 0;
    double bytes = 0;
    FOR_EACH_FIX (index, telling->remedy->fixes) {
        const struct fix *fix = fix_at(telling->fixes->candidates, index);
        seconds += fix->stake_seconds;
        bytes += fix->total.sums[METRIC_BYTES_COPIED] / fix->program->ranks->len;
    }
    struct finding *finding = tell(
        telling, "GPU copies",
        g_strdup_printf("The GPU copies for %s%s while no kernel runs.", seconds_text(seconds).text,
                        mean_rank_text(telling->analysis->run, telling->fix->program).text));
    finding_detail(finding, "It copies %s, and for longest from %s.", bytes_text(bytes).text,
                   telling->fix->region->name);
    tell_launch(telling, finding, telling->fix->node);
    const struct node *call = call_for(telling, telling->fix->node, NO_ID, false);
    if (call)
        tell_function(finding, call);
    tell_next_step(
        telling, finding, "Overlapping copies with kernels",
        "keep the data on the GPU, or copy it from pinned memory on a stream of its own");
}

void tell_launches(struct telling *telling)
{
    struct tiny_kernels tiny = tiny_kernels_of(telling->analysis);
    double seconds = 0;
    FOR_EACH_FIX (index, telling->remedy->fixes)
        seconds += fix_at(telling->fixes->candidates, index)->stake_seconds;
    struct finding *finding = tell(
        telling, "tiny kernels",
        g_strdup_printf(
            "Launching %s of %s each takes %s%s.",
            count_of((uint64_t)(tiny.count / telling->analysis->gpus.ranks + 0.5), "kernel").text,
            seconds_text(tiny.seconds / tiny.count).text, seconds_text(seconds).text,
            mean_rank_text(telling->analysis->run, telling->fix->program).text));
    g_autofree char *name = region_short_name(tiny.most->region);
    finding_detail(finding, "The most frequent is %s.", name);
    finding_name(finding, tiny.most->region);
    tell_launch(telling, finding, tiny.most);
    tell_next_step(telling, finding, "Doing without these launches",
                   "fuse the kernels, or launch them as one graph");
}

void tell_crowded_gpu(struct telling *telling)
{
    struct gpu_crowding crowding = gpu_crowding_of(telling->analysis);
    uint32_t spare = crowding.gpus - crowding.used_gpus;
    struct finding *finding =
        tell(telling, "crowded GPU",
             g_strdup_printf("%u ranks share %s on %s, while %u more %s free.", crowding.ranks,
                             count_of(crowding.used_gpus, "GPU").text,
                             run_host_name(telling->analysis->run, crowding.rank), spare,
                             spare == 1 ? "is" : "are"));
    finding->rank = crowding.rank;
    if (crowding.hosts > 1)
        finding_detail(finding, "The same holds on %s.",
                       count_of(crowding.hosts - 1, "more node").text);
    tell_next_step(telling, finding, "Spreading the ranks over them",
                   "choose the device by the rank on its node, or let the launcher bind the GPUs");
}
