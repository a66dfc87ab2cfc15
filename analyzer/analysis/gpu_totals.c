#include "analyzer/analysis/gpu_totals.h"

#include <math.h>

static void add_loads(struct gpu_totals *totals, const struct run *run, const GArray *loads)
{
    double elapsed = 0;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        elapsed = MAX(elapsed, rank->parallel_seconds);
    struct gpu_load mean = {0};
    struct gpu_load most = {0};
    FOR_EACH_IN (const struct gpu_load, load, loads) {
        mean.kernel_seconds += load->kernel_seconds / loads->len;
        mean.busy_seconds += load->busy_seconds / loads->len;
        most.kernel_seconds = MAX(most.kernel_seconds, load->kernel_seconds);
        most.busy_seconds = MAX(most.busy_seconds, load->busy_seconds);
    }
    /* In a pause, the host's time is not counted and the GPU's may be. */
    if (!loads->len || elapsed <= 0 || most.busy_seconds > 1.01 * elapsed)
        return;
    totals->busy_share = MIN(mean.busy_seconds / elapsed, 1);
    if (most.kernel_seconds > 0 && !run_lacks_ranks(run))
        totals->efficiency = (struct gpu_efficiency){
            totals->efficiency.offload, mean.kernel_seconds / elapsed,
            mean.kernel_seconds / most.kernel_seconds, most.kernel_seconds / most.busy_seconds,
            most.busy_seconds / elapsed};
}

/* Returns whether the rank, whose values these are, has any work on a GPU. */
static bool add_rank(struct gpu_totals *totals, const struct run *run, const GArray *values)
{
    bool has_work = false;
    FOR_EACH_IN (const struct value, value, values) {
        const struct node *node = calltree_node(&run->tree, value->node);
        has_work |= node_is_gpu_work(node);
        if (value->metric == METRIC_VISITS && node_is_kernel(node))
            totals->kernels += value->amount;
        if (value->metric == METRIC_WAIT_GPU && value->thread == 0)
            totals->waiting_seconds += value->amount;
        else if (value->metric == METRIC_WAIT_GPU && !node_is_within(node, TRAIT_PARALLEL))
            totals->loose_seconds += value->amount;
        totals->has_calls |= node->region->gpu_role != GPU_ROLE_NONE;
        if (value->metric == METRIC_TIME && node_is_gpu_work(node))
            *(node_is_kernel(node) ? &totals->kernel_seconds : &totals->copy_seconds) +=
                value->amount;
        else if (value->metric == METRIC_TIME && value->thread == 0 &&
                 node->region->type == TYPE_GPU)
            totals->call_seconds += value->amount;
    }
    return has_work;
}

struct gpu_totals gpu_totals_of(const struct run *run, const struct ledger *values,
                                const struct gpu_results *results, const double *useful_seconds)
{
    struct gpu_totals totals = {.busy_share = NAN, .efficiency = {NAN, NAN, NAN, NAN, NAN}};
    if (!run_has_gpus(run))
        return totals;
    double useful = 0;
    FOR_EACH_PAGE (page, values) {
        const struct rank_facts *rank = run_rank(run, page.key);
        if (!add_rank(&totals, run, page.rows) && !rank->stream_count)
            continue;
        totals.ranks++;
        useful += useful_seconds[page.key];
        if (rank->peak_gpu_bytes > (totals.fullest ? totals.fullest->peak_gpu_bytes : 0))
            totals.fullest = rank;
    }
    if (totals.call_seconds > 0 && useful > 0)
        totals.efficiency.offload = MAX(1 - totals.call_seconds / useful, 0);
    if (!totals.has_calls || !run_has_waits(run))
        totals.waiting_seconds = NAN;
    double *means[] = {&totals.kernel_seconds, &totals.copy_seconds, &totals.call_seconds,
                       &totals.waiting_seconds, &totals.loose_seconds};
    for (size_t index = 0; index < G_N_ELEMENTS(means); index++)
        *means[index] /= MAX(totals.ranks, 1);
    if (results && !run->is_trace_cut)
        add_loads(&totals, run, results->loads);
    return totals;
}

static int compare_rows(const void *left, const void *right)
{
    const struct gpu_row *first = left;
    const struct gpu_row *second = right;
    return first->thread != second->thread
               ? COMPARE(first->thread, second->thread)
               : strcmp(first->node->region->name, second->node->region->name);
}

void gpu_rows_list(const struct run *run, const GArray *values, GArray *rows)
{
    g_array_set_size(rows, 0);
    struct gpu_row *row = NULL;
    FOR_EACH_IN (const struct value, value, values) {
        const struct node *node = calltree_node(&run->tree, value->node);
        bool counts = value->metric == METRIC_TIME || value->metric == METRIC_VISITS ||
                      value->metric == METRIC_BYTES_COPIED;
        if (!counts || !node_is_gpu_work(node))
            continue;
        if (!row || row->node != node || row->thread != value->thread) {
            g_array_append_vals(rows, &(struct gpu_row){node, value->rank, value->thread}, 1);
            row = &g_array_index(rows, struct gpu_row, rows->len - 1);
        }
        *(value->metric == METRIC_TIME     ? &row->seconds
          : value->metric == METRIC_VISITS ? &row->visits
                                           : &row->bytes) = value->amount;
    }
    g_array_sort(rows, compare_rows);
}

/* The compiler gives a kernel a stub and a namesake on the host. */
static bool is_on_the_way(const struct region *region, const struct region *work)
{
    return region->type == TYPE_GPU || strstr(region->name, "__device_stub__") ||
           (region->label.base && g_strcmp0(region->label.base, work->label.base) == 0);
}

const struct node *gpu_call_for(const struct run *run, const struct gpu_results *results,
                                const struct region *work, uint32_t rank, bool waits)
{
    if (!results)
        return NULL;
    g_autofree double *sums = g_new0(double, run->tree.nodes->len);
    uint32_t best = ROOT_NODE;
    FOR_EACH_IN (const struct gpu_tie, tie, results->ties) {
        if (calltree_node(&run->tree, tie->work)->region != work ||
            (rank != NO_ID && tie->rank != rank))
            continue;
        sums[tie->call] += waits ? (double)tie->waited_ns : (double)tie->launches;
        /* The order of the ties is that in which the workers ended, and must not decide. */
        int order = COMPARE(sums[tie->call], sums[best]);
        best = order > 0 || (!order && tie->call < best) ? tie->call : best;
    }
    const struct node *call = calltree_node(&run->tree, best);
    for (const struct node *above = call->parent; above; above = above->parent)
        call = is_on_the_way(above->region, work) ? above : call;
    return call->parent ? call : NULL;
}
