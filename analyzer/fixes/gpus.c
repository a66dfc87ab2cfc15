#include "analyzer/fixes/gpus.h"

#include <math.h>

/* A launch takes the host some microseconds. */
static const double MOST_TINY_SECONDS = 20e-6;
static const double LEAST_TINY_KERNELS = 100; /* a rank */

struct tiny_kernels tiny_kernels_of(const struct analysis *analysis)
{
    struct tiny_kernels tiny = {0};
    double most = 0;
    FOR_EACH (const struct node, node, analysis->run->tree.nodes) {
        const double *sums = analysis->totals->nodes[node->id].sums;
        if (!node_is_kernel(node) || sums[METRIC_TIME] >= MOST_TINY_SECONDS * sums[METRIC_VISITS])
            continue;
        tiny.count += sums[METRIC_VISITS];
        tiny.seconds += sums[METRIC_TIME];
        tiny.most = sums[METRIC_VISITS] > most ? node : tiny.most;
        most = MAX(most, sums[METRIC_VISITS]);
    }
    if (tiny.count < MAX(LEAST_TINY_KERNELS * analysis->gpus.ranks, analysis->gpus.kernels / 2))
        tiny.most = NULL;
    return tiny;
}

double gpu_fix_seconds(const struct analysis *analysis, const struct fix *site, enum fix_kind kind)
{
    const struct region *region = site->region;
    const double *sums = site->total.sums;
    double ranks = site->program->ranks->len;
    if (kind == FIX_LAUNCHES) {
        struct tiny_kernels tiny =
            region->gpu_role == GPU_LAUNCHES ? tiny_kernels_of(analysis) : (struct tiny_kernels){0};
        return tiny.most ? site->total.time.mean * tiny.count / analysis->gpus.kernels : 0;
    }
    if (kind == FIX_COPIES)
        return region->traits & TRAIT_COPY ? sums[METRIC_GPU_IDLE] / ranks : 0;
    bool is_host_code =
        ((region_is_work(region) && region->type != TYPE_IO) || region->type == TYPE_MPI) &&
        !node_is_gpu_work(site->node);
    /* Waiting has causes of its own. */
    double waiting = total_waiting(&site->total) + sums[METRIC_FLUSH_WAIT];
    return is_host_code ? MAX(sums[METRIC_GPU_IDLE] - waiting, 0) / ranks : 0;
}

/* Between a launch and its kernel, the critical path stands at the node of the GPUs. */
static double launching_seconds(const struct analysis *analysis)
{
    bool has_path =
        analysis->totals->sums[METRIC_CRITICAL_PATH] > 0 && analysis_has_whole_trace(analysis);
    double seconds = 0;
    FOR_EACH (const struct node, node, analysis->run->tree.nodes) {
        const struct total *total = &analysis->totals->nodes[node->id];
        if (node->region->gpu_role == GPU_LAUNCHES || node == analysis->run->tree.gpus)
            seconds += has_path ? total->sums[METRIC_CRITICAL_PATH] : total->time.mean;
    }
    return seconds * tiny_kernels_of(analysis).count / analysis->gpus.kernels;
}

double gpu_fix_limit(const struct analysis *analysis, enum fix_kind kind)
{
    const struct gpu_totals *gpus = &analysis->gpus;
    if (kind == FIX_IDLE_GPU)
        return fmin(gpus->kernel_seconds + gpus->copy_seconds, gpus->waiting_seconds);
    return kind == FIX_LAUNCHES ? launching_seconds(analysis) : gpus->kernel_seconds;
}

struct host_use {
    struct gpu_crowding crowding;
    GHashTable *devices;
};

static void host_use_destroy(void *use)
{
    g_hash_table_unref(((struct host_use *)use)->devices);
    g_free(use);
}

static void add_stream(GHashTable *hosts, GPtrArray *uses, const struct run *run,
                       const struct stream *stream)
{
    void *host = GUINT_TO_POINTER(run_host_of(run, stream->rank));
    struct host_use *use = g_hash_table_lookup(hosts, host);
    if (!use) {
        use = g_memdup2(
            &(struct host_use){{.rank = stream->rank}, g_hash_table_new(g_str_hash, g_str_equal)},
            sizeof *use);
        g_hash_table_insert(hosts, host, use);
        g_ptr_array_add(uses, use);
    }
    use->crowding.ranks += !run_stream(run, stream->rank, stream->thread - 1);
    use->crowding.gpus = MAX(use->crowding.gpus, stream->node_gpus);
    use->crowding.used_gpus += g_hash_table_add(use->devices, (char *)stream->device);
}

struct gpu_crowding gpu_crowding_of(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func(host_use_destroy);
    FOR_EACH_IN (const struct stream, stream, run->streams)
        if (*stream->device && !run_lacks_ranks(run))
            add_stream(hosts, uses, run, stream);
    const struct gpu_totals *gpus = &analysis->gpus;
    double blocked = isnan(gpus->waiting_seconds) ? gpus->call_seconds : gpus->waiting_seconds;
    struct gpu_crowding all = {0};
    FOR_EACH (const struct host_use, use, uses) {
        const struct gpu_crowding *own = &use->crowding;
        uint32_t usable = MIN(own->ranks, own->gpus);
        if (own->used_gpus >= usable)
            continue;
        all = all.hosts ? all : *own;
        all.hosts++;
        all.seconds = MAX(all.seconds, blocked * (1 - (double)own->used_gpus / usable));
    }
    return all;
}
