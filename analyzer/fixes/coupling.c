#include "analyzer/fixes/coupling.h"

#include <math.h>

#include "analyzer/passes/causes.h"

/* Two programs take turns if their work together is no more than this many critical paths. */
static const double MOST_OVERLAP = 1.25;

static double work_of(const struct program_load *load)
{
    return load->busy_seconds * load->program->ranks->len;
}

static GArray *loads_of(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    GArray *loads = LIST_OF(program_load);
    FOR_EACH (const struct program, program, run->programs.list) {
        struct program_load load = {program};
        FOR_EACH_IN (const uint32_t, rank, program->ranks) {
            load.busy_seconds += analysis->breakdown.useful_seconds[*rank] / program->ranks->len;
            load.most_seconds = MAX(load.most_seconds, analysis->breakdown.useful_seconds[*rank]);
        }
        g_array_append_val(loads, load);
    }
    FOR_EACH_ROW (const struct value, value, analysis->values) {
        const struct node *node = calltree_node(&run->tree, value->node);
        if (value->metric == METRIC_CRITICAL_PATH && node->region->type != TYPE_MPI &&
            node->region->type != TYPE_TOOL && !node_is_within(node, TRAITS_STARTUP))
            g_array_index(loads, struct program_load, run_rank(run, value->rank)->program)
                .path_seconds += value->amount;
    }
    return loads;
}

/* Gives each program the ranks that it needs to be done in this time, and returns their sum. */
static double ranks_needed(GArray *loads, double seconds)
{
    double sum = 0;
    FOR_EACH_IN (struct program_load, load, loads) {
        load->fair_ranks = (uint32_t)CLAMP(ceil(work_of(load) / seconds - 1e-9), 1, UINT32_MAX);
        sum += load->fair_ranks;
    }
    return sum;
}

/* The least time that these ranks allow, if each program scales perfectly. */
static double share_ranks(GArray *loads, struct program_load *slowest, uint32_t ranks)
{
    double too_short = 0;
    double enough = slowest->busy_seconds;
    for (int round = 0; round < 40; round++) {
        double middle = (too_short + enough) / 2;
        *(ranks_needed(loads, middle) <= ranks ? &enough : &too_short) = middle;
    }
    uint32_t spare = ranks - (uint32_t)ranks_needed(loads, enough);
    slowest->fair_ranks += spare;
    return enough;
}

static double *shares_saved(const struct run *run, const struct coupling *coupling)
{
    double mean_seconds = 0;
    FOR_EACH_IN (const struct program_load, load, coupling->loads)
        mean_seconds += work_of(load) / run->rank_count;
    double *shares = g_new0(double, run->rank_count);
    FOR_EACH_IN (const struct program_load, load, coupling->loads)
        FOR_EACH_IN (const uint32_t, rank, load->program->ranks)
            shares[*rank] =
                1 - (coupling->can_shift ? (double)load->program->ranks->len / load->fair_ranks
                                         : MIN(mean_seconds / MAX(load->busy_seconds, 1e-9), 1));
    return shares;
}

static void weigh_split(struct coupling *coupling, const struct analysis *analysis)
{
    GArray *loads = coupling->loads;
    uint32_t ranks = analysis->run->rank_count;
    struct program_load *slowest = (struct program_load *)loads->data;
    FOR_EACH_IN (struct program_load, load, loads)
        slowest = load->busy_seconds > slowest->busy_seconds ? load : slowest;
    const struct program_load *idlest = slowest;
    double most_lost = 0;
    double second = 0; /* on the busiest rank of the others */
    FOR_EACH_IN (const struct program_load, load, loads) {
        double lost = (slowest->busy_seconds - load->busy_seconds) * load->program->ranks->len;
        idlest = lost > most_lost ? load : idlest;
        most_lost = MAX(most_lost, lost);
        second = load == slowest ? second : MAX(second, load->most_seconds);
    }
    if (idlest == slowest || second >= slowest->busy_seconds)
        return;
    double stake = slowest->busy_seconds - share_ranks(loads, slowest, ranks);
    bool can_shift = matters(analysis, stake, LEAST_IMBALANCE);
    if (!can_shift && !matters(analysis, slowest->busy_seconds - second, 2 * LEAST_UNSTEADY))
        return;
    FOR_EACH_IN (struct program_load, load, loads)
        load->lost_seconds += slowest->busy_seconds - load->busy_seconds;
    /* A few idle ranks, such as a server's, cost the job little. */
    stake = can_shift ? stake : most_lost / ranks;
    if (!can_shift && !matters(analysis, stake, 2 * LEAST_UNSTEADY))
        return;
    coupling->split_seconds = stake;
    coupling->can_shift = can_shift;
    coupling->slowest = slowest;
    coupling->idlest = idlest;
    coupling->saved_shares = shares_saved(analysis->run, coupling);
}

/* Side by side, the programs would need no longer than the one with most of the critical path. */
static void weigh_turns(struct coupling *coupling, const struct analysis *analysis)
{
    GArray *loads = coupling->loads;
    const struct program_load *first = NULL;
    const struct program_load *second = NULL;
    double path = 0;
    double longest = 0;
    FOR_EACH_IN (const struct program_load, load, loads) {
        bool is_first = !first || load->path_seconds > first->path_seconds;
        if (is_first || !second || load->path_seconds > second->path_seconds)
            second = is_first ? first : load;
        first = is_first ? load : first;
        path += load->path_seconds;
        longest = MAX(longest, MAX(load->path_seconds, load->most_seconds));
    }
    if (!second || !matters(analysis, path - longest, LEAST_UNSTEADY) ||
        first->busy_seconds + second->busy_seconds > MOST_OVERLAP * path)
        return;
    coupling->turn_seconds = path - longest;
    coupling->first = first;
    coupling->second = second;
    FOR_EACH_IN (struct program_load, load, loads)
        load->lost_seconds += path - longest;
}

void coupling_init(struct coupling *coupling, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    /* A program's work is not known without all its ranks, or while it hangs. */
    bool is_known =
        run_is_coupled(run) && run->uses_mpi && run->is_complete && !run_lacks_ranks(run);
    *coupling = (struct coupling){is_known ? loads_of(analysis) : LIST_OF(program_load)};
    if (is_known)
        weigh_split(coupling, analysis);
    if (is_known && causes_of(&analysis->results) && analysis_has_whole_trace(analysis))
        weigh_turns(coupling, analysis);
}

void coupling_deinit(struct coupling *coupling)
{
    g_array_unref(coupling->loads);
    g_free(coupling->saved_shares);
}
