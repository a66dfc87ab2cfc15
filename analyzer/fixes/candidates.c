#include "analyzer/fixes/candidates.h"

#include <math.h>

#include "analyzer/fixes/gpus.h"
#include "analyzer/fixes/hot_spots.h"
#include "analyzer/fixes/sites.h"
#include "analyzer/fixes/small_accesses.h"

static const unsigned most_of_kind[FIX_KIND_COUNT] = {
    [FIX_BALANCE] = 20,  [FIX_SPEED] = 3,    [FIX_THREADS] = 6,
    [FIX_WAIT] = 6,      [FIX_TRANSFER] = 6, [FIX_ALL_TRANSFERS] = 4,
    [FIX_ALL_WAITS] = 2, [FIX_ASIDE] = 4,    [FIX_MACHINE] = FAULT_COUNT,
    [FIX_SPLIT] = 1,     [FIX_TURNS] = 1,    [FIX_IDLE_GPU] = 3,
    [FIX_COPIES] = 3,    [FIX_LAUNCHES] = 2, [FIX_CROWDING] = 1,
};

/* The replay may find more than a fix's promise, so one is tried from this part of its threshold.
 */
static const double BENEFIT_OF_DOUBT = 0.5;

struct nominee {
    struct fix fix;
    double promise_seconds;
};

struct search {
    const struct analysis *analysis;
    GArray *nominees;
};

static void nominate(struct search *search, const struct fix *site, enum fix_kind kind,
                     double stake, double promise, double least_share)
{
    if (!matters(search->analysis, promise / BENEFIT_OF_DOUBT, least_share))
        return;
    struct nominee nominee = {*site, promise};
    nominee.fix.kind = kind;
    nominee.fix.stake_seconds = MAX(stake, 0);
    g_array_append_val(search->nominees, nominee);
}

static bool mostly_works(const struct fix *site)
{
    return region_is_work(site->region) &&
           total_waiting(&site->total) <= site->total.sums[METRIC_TIME] / 10;
}

static void nominate_balance(struct search *search, const struct fix *site)
{
    const struct total *total = &site->total;
    double steady = total->time.max - total->thread_mean;
    double on_path = total->sums[METRIC_CRITICAL_PATH] - total->thread_mean;
    double delay = (total->sums[METRIC_DELAY_SHORT] + total->sums[METRIC_DELAY_LONG]) /
                   search->analysis->run->rank_count;
    /* On shared cores the critical path follows the scheduler, and may pass the slowest rank by. */
    bool trusts_path = on_path > (search->analysis->run->is_crowded ? steady : 0) &&
                       analysis_has_whole_trace(search->analysis);
    const struct poller *poller = &search->analysis->poller;
    if (poller->surely_waits && poller_has(poller, search->analysis->totals, site->node))
        return;
    nominate(search, site, FIX_BALANCE, trusts_path ? on_path : steady,
             MAX(MAX(steady, on_path), delay), LEAST_PART);
}

static void nominate_wait(struct search *search, struct fix site)
{
    const double *sums = site.total.sums;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (metrics[metric].class == CLASS_WAIT && sums[metric] > 0 &&
            (site.metric == METRIC_TIME || sums[metric] > sums[site.metric]))
            site.metric = metric;
    if (site.metric == METRIC_TIME || site.metric == METRIC_OMP_BARRIER_WAIT ||
        site.metric == METRIC_WAIT_GPU)
        return;
    double stake = site.total.thread_mean * total_waiting(&site.total) / sums[METRIC_TIME];
    /* One rank's wait can hold all the others up. */
    nominate(search, &site, FIX_WAIT, stake, stake * site.total.time.max / site.total.thread_mean,
             LEAST_UNSTEADY);
}

/* On the mean rank. */
static double transfer_seconds(const struct fix *site)
{
    const double *sums = site->total.sums;
    double idle = total_waiting(&site->total) + sums[METRIC_FLUSH_WAIT];
    return site->total.time.mean * (1 - idle / MAX(sums[METRIC_TIME], 1e-9));
}

/* Neither a hung job's time in MPI nor a rank's wait for a core is a transfer. */
static bool is_transfer(const struct run *run, enum region_type type)
{
    return type == TYPE_IO || (type == TYPE_MPI && !run->stops && !run->is_crowded);
}

static void nominate_serial_code(struct search *search, struct fix site)
{
    const struct total *total = &site.total;
    double idle = total->sums[METRIC_OMP_IDLE];
    double part = idle > 0 ? idle / (idle + total->sums[METRIC_TIME]) : 0;
    site.metric = METRIC_OMP_IDLE;
    nominate(search, &site, FIX_THREADS, total->thread_mean * part, total->time.max * part,
             LEAST_UNSTEADY);
}

static void nominate_for_gpus(struct search *search, struct fix site)
{
    for (enum fix_kind kind = FIX_IDLE_GPU; kind <= FIX_LAUNCHES; kind++) {
        double seconds = gpu_fix_seconds(search->analysis, &site, kind);
        site.metric = kind == FIX_LAUNCHES ? METRIC_TIME : METRIC_GPU_IDLE;
        nominate(search, &site, kind, seconds, seconds, LEAST_IMBALANCE);
    }
}

static bool has_small_accesses(const struct analysis *analysis, const struct fix *site)
{
    g_autoptr(SmallAccesses) accesses =
        site->region->type == TYPE_IO && matters(analysis, site->total.time.max, LEAST_UNSTEADY)
            ? small_accesses_find(analysis->run, site->region, site->program)
            : NULL;
    return accesses != NULL;
}

/* `small_seconds` is the time of small accesses, by the region that is or makes them. */
static void nominate_site(struct search *search, const struct fix *site,
                          const double *small_seconds)
{
    double small = small_seconds[site->region->id];
    /* Their fix is to make them larger, which also does away with the loop around them. */
    if (mostly_works(site) && (!small || site->total.time.max > small))
        nominate_balance(search, site);
    nominate_wait(search, *site);
    if (search->analysis->gpus.ranks)
        nominate_for_gpus(search, *site);
    if (site->region->type == TYPE_USER)
        nominate_serial_code(search, *site);
    double seconds =
        small && site->region->type == TYPE_IO ? site->total.time.max : transfer_seconds(site);
    if (is_transfer(search->analysis->run, site->region->type))
        nominate(search, site, FIX_TRANSFER, seconds,
                 MAX(seconds, site->total.sums[METRIC_CRITICAL_PATH]), LEAST_TRANSFER);
}

/* It has the node of the site that weighs most. */
static void nominate_type(struct search *search, const GArray *sites, enum region_type type,
                          enum fix_kind kind, double least_share)
{
    const struct fix *heaviest = NULL;
    double most = 0;
    double sum = 0;
    FOR_EACH_IN (const struct fix, site, sites) {
        double seconds = site->region->type != type ? 0
                         : kind == FIX_ALL_WAITS
                             ? total_waiting(&site->total) / site->program->ranks->len
                         : type == TYPE_TOOL ? site->total.time.max
                                             : transfer_seconds(site);
        heaviest = seconds > most ? site : heaviest;
        most = MAX(most, seconds);
        sum += seconds;
    }
    if (heaviest)
        nominate(search, heaviest, kind, sum, sum, least_share);
}

static void nominate_hot_spots(struct search *search, const GArray *sites,
                               const struct program *program)
{
    g_autoptr(GArray) spots = hot_spots_list(search->analysis->run, sites, program);
    FOR_EACH_IN (const struct fix, spot, spots)
        if (mostly_works(spot))
            nominate(search, spot, FIX_SPEED, spot->stake_seconds,
                     MAX(spot->stake_seconds, spot->total.sums[METRIC_CRITICAL_PATH] / 2), 0);
}

static void search_program(struct search *search, const struct program *program)
{
    const struct analysis *analysis = search->analysis;
    const struct run *run = analysis->run;
    g_autoptr(Totals) own =
        run_is_coupled(run) ? totals_create(run, analysis->values, program) : NULL;
    const struct totals *totals = own ? own : analysis->totals;
    g_autoptr(GArray) sites = sites_list(run, totals, program);
    g_autofree double *small_seconds = g_new0(double, run->tree.regions->len);
    FOR_EACH_IN (const struct fix, site, sites)
        if (has_small_accesses(analysis, site)) {
            small_seconds[site->region->id] += site->total.time.max;
            small_seconds[site->node->parent->region->id] += site->total.time.max;
        }
    FOR_EACH_IN (const struct fix, site, sites)
        nominate_site(search, site, small_seconds);
    nominate_type(search, sites, TYPE_IO, FIX_ALL_TRANSFERS, LEAST_TRANSFER);
    if (is_transfer(run, TYPE_MPI))
        nominate_type(search, sites, TYPE_MPI, FIX_ALL_TRANSFERS, LEAST_TRANSFER);
    nominate_type(search, sites, TYPE_MPI, FIX_ALL_WAITS, LEAST_SCATTERED);
    bool has_waits = false;
    FOR_EACH_IN (const struct nominee, nominee, search->nominees)
        has_waits |= nominee->fix.program == program &&
                     (nominee->fix.kind == FIX_WAIT || nominee->fix.kind == FIX_ALL_WAITS);
    if (has_waits) {
        nominate_type(search, sites, TYPE_TOOL, FIX_ASIDE, LEAST_IMBALANCE);
        nominate_type(search, sites, TYPE_MPI, FIX_ASIDE, LEAST_UNSTEADY);
    }
    if (run->is_complete)
        nominate_hot_spots(search, sites, program);
}

static void nominate_whole_ranks(struct search *search, const struct machine_fault *faults,
                                 const struct coupling *coupling)
{
    const struct node *root = search->analysis->run->tree.root;
    struct fix fix = {.node = root, .region = root->region, .origin = NO_ID};
    for (fix.fault = 0; fix.fault < FAULT_COUNT; fix.fault++) {
        const struct machine_fault *fault = &faults[fix.fault];
        if ((fix.saved_shares = fault->lost_shares))
            nominate(search, &fix, FIX_MACHINE, fault->lost_seconds, fault->lost_seconds,
                     LEAST_UNSTEADY);
    }
    fix.saved_shares = coupling->saved_shares;
    nominate(search, &fix, FIX_SPLIT, coupling->split_seconds, coupling->split_seconds, 0);
    fix.saved_shares = NULL;
    nominate(search, &fix, FIX_TURNS, coupling->turn_seconds, coupling->turn_seconds, 0);
    double crowded = gpu_crowding_of(search->analysis).seconds;
    nominate(search, &fix, FIX_CROWDING, crowded, crowded, LEAST_IMBALANCE);
}

static int compare_nominees(const void *left, const void *right)
{
    const struct nominee *first = left;
    const struct nominee *second = right;
    return first->fix.kind != second->fix.kind ? COMPARE(first->fix.kind, second->fix.kind)
           : first->promise_seconds != second->promise_seconds
               ? COMPARE(second->promise_seconds, first->promise_seconds)
               : strcmp(first->fix.region->name, second->fix.region->name);
}

static void find_least_loaded(const struct analysis *analysis, GArray *fixes)
{
    const struct run *run = analysis->run;
    g_autofree fix_set *sets = g_new0(fix_set, run->tree.nodes->len);
    for (unsigned index = 0; index < fixes->len; index++) {
        struct fix *fix = fix_at(fixes, index);
        fix->least_seconds = INFINITY;
        FOR_EACH (const struct node, node, fix->kind == FIX_BALANCE ? run->tree.nodes : NULL)
            sets[node->id] |= fix_has_node(fix, node) ? only_fix(index) : 0;
    }
    g_auto(LedgerReader) reader = ledger_read(analysis->values);
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        double seconds[MOST_FIXES] = {0};
        const GArray *values = ledger_page(&reader, rank->rank);
        FOR_EACH_IN (const struct value, value, values)
            FOR_EACH_FIX (index, value->metric == METRIC_TIME ? sets[value->node] : 0)
                seconds[index] += value->amount;
        for (unsigned index = 0; rank->is_recorded && index < fixes->len; index++) {
            struct fix *fix = fix_at(fixes, index);
            if (fix->kind == FIX_BALANCE && fix->program->id == rank->program &&
                seconds[index] < fix->least_seconds) {
                fix->least_seconds = seconds[index];
                fix->least_rank = rank->rank;
            }
        }
    }
}

GArray *candidates_find(const struct analysis *analysis,
                        const struct machine_fault faults[FAULT_COUNT],
                        const struct coupling *coupling)
{
    g_autoptr(GArray) nominees = LIST_OF(nominee);
    struct search search = {analysis, nominees};
    FOR_EACH (const struct program, program, analysis->run->programs.list)
        search_program(&search, program);
    nominate_whole_ranks(&search, faults, coupling);
    g_array_sort(nominees, compare_nominees);
    GArray *fixes = LIST_OF(fix);
    unsigned counts[FIX_KIND_COUNT] = {0};
    FOR_EACH_IN (const struct nominee, nominee, nominees)
        if (counts[nominee->fix.kind]++ < most_of_kind[nominee->fix.kind])
            g_array_append_val(fixes, nominee->fix);
    g_assert(fixes->len <= MOST_FIXES);
    find_least_loaded(analysis, fixes);
    return fixes;
}
