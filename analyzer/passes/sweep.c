#include "analyzer/passes/sweep.h"

#include <stdlib.h>

#include "analyzer/passes/critical_path.h"
#include "analyzer/passes/intervals.h"
#include "runtime/support/lookup.h"

/* There may be a cost for every call path on every location. Those handed in are added up later. */
enum { MOST_OPEN_COSTS = 1 << 20 };

/*
 * Each of a location's waits from `first` to before `end` has inherited `factor` times its length.
 */
struct legacy {
    uint32_t first;
    uint32_t end;
    double factor;
};

struct costs {
    double short_ns;
    double long_ns;
};

struct sweeper {
    const struct sweep_job *job;
    GArray **legacies;    /* by location */
    uint32_t *open_debts; /* by location: the waits at hand that it caused */
    double *excess;       /* by node: the causer's time less the waiter's */
    uint32_t *causes;     /* the nodes in the causer's interval */
    struct lookup costs;
    struct lookup blames;
    uint32_t location; /* these two: how far back the critical path has come */
    int64_t time;
};

struct wait {
    const struct interval *waiter;
    const struct interval *causer;
};

static uint32_t rank_of(const struct sweeper *sweeper, uint32_t location)
{
    return trace_location(sweeper->job->run->trace, location)->rank;
}

/* Also forgets the legacies that no earlier wait can have a part in. */
static double inherited_factor(struct sweeper *sweeper, uint32_t location, uint32_t serial)
{
    GArray *list = sweeper->legacies[location];
    if (!list)
        return 0;
    struct legacy *legacies = (struct legacy *)list->data;
    double factor = 0;
    unsigned kept = 0;
    for (unsigned index = 0; index < list->len; index++) {
        if (legacies[index].first <= serial && serial < legacies[index].end)
            factor += legacies[index].factor;
        if (legacies[index].first < serial)
            legacies[kept++] = legacies[index];
    }
    list->len = kept;
    return factor;
}

static void bequeath(struct sweeper *sweeper, uint32_t location, struct legacy legacy)
{
    GArray **list = &sweeper->legacies[location];
    if (!*list)
        *list = g_array_new(false, false, sizeof legacy);
    struct legacy *last =
        (*list)->len ? &g_array_index(*list, struct legacy, (*list)->len - 1) : NULL;
    if (last && last->first == legacy.first && last->end == legacy.end)
        last->factor += legacy.factor;
    else
        g_array_append_val(*list, legacy);
}

static void blame(struct sweeper *sweeper, uint32_t cause, const struct interval *waiter, double ns)
{
    uint32_t rank = rank_of(sweeper, waiter->waiter);
    uint32_t symptom = run_home_node(sweeper->job->run, rank, waiter->node);
    struct blame *blame = lookup_make(
        &sweeper->blames, mix_key(pair_key(cause, symptom), waiter->metric), sizeof *blame);
    if (!blame->waiters)
        *blame = (struct blame){cause, symptom, waiter->metric, 0,
                                g_malloc0(sweeper->job->run->trace->rank_count / 8 + 1)};
    blame->seconds += ns / 1e9;
    /* Noise makes nearly everyone wait a little for nearly everything. */
    if (ns > (double)waiter->waited_ns / 4)
        blame->waiters[rank / 8] |= 1 << rank % 8;
}

/*
 * Leaves the excess of each of the causer's nodes in the sweeper, and returns how many there are.
 */
static size_t compare_sides(struct sweeper *sweeper, struct wait wait)
{
    const struct sweep_job *job = sweeper->job;
    uint32_t causer = rank_of(sweeper, wait.causer->node);
    uint32_t waiter = rank_of(sweeper, wait.waiter->waiter);
    bool has_start = wait.causer->last_leave != NO_TIME && wait.waiter->last_leave != NO_TIME;
    double later_ns = has_start ? (double)(wait.causer->last_leave - wait.waiter->last_leave) : 0;
    uint32_t sync_node = run_home_node(job->run, causer, wait.causer->last_node);
    size_t count = 0;
    sweeper->excess[sweeper->causes[count++] = sync_node] = MAX(later_ns, 0);
    for (size_t index = 0; index < wait.causer->count; index++) {
        uint32_t node = run_home_node(job->run, causer, wait.causer->shares[index].node);
        if (node != sync_node)
            sweeper->excess[sweeper->causes[count++] = node] = 0;
        sweeper->excess[node] += wait.causer->shares[index].ns;
    }
    sweeper->excess[run_home_node(job->run, waiter, wait.waiter->last_node)] += MIN(later_ns, 0);
    for (size_t index = 0; index < wait.waiter->count; index++)
        sweeper->excess[run_home_node(job->run, waiter, wait.waiter->shares[index].node)] -=
            wait.waiter->shares[index].ns;
    return count;
}

static void hand_in_costs(struct sweeper *sweeper)
{
    uint64_t key;
    const struct costs *costs;
    LOOKUP_EACH (&sweeper->costs, key, costs) {
        const struct location *location = trace_location(sweeper->job->run->trace, key >> 32);
        struct value value = {(uint32_t)key, location->rank, location->thread, METRIC_DELAY_SHORT,
                              costs->short_ns / 1e9};
        values_add(sweeper->job->values, value);
        value.metric = METRIC_DELAY_LONG;
        value.amount = costs->long_ns / 1e9;
        values_add(sweeper->job->values, value);
    }
    lookup_deinit(&sweeper->costs);
    lookup_init(&sweeper->costs, g_free);
}

/* Only that part of a wait has a cost. Its causes may lie before the window. */
static double part_in_window(const struct sweeper *sweeper, const struct interval *waiter)
{
    const struct run *run = sweeper->job->run;
    if (G_LIKELY(!selection_is_part(&run->selection)))
        return 1;
    return (double)span_overlap(run_rank(run, rank_of(sweeper, waiter->waiter))->window,
                                waiter->time - waiter->waited_ns, waiter->time) /
           (double)MAX(waiter->waited_ns, 1);
}

static void pass_cost(struct sweeper *sweeper, struct wait wait)
{
    double waited_ns = (double)wait.waiter->waited_ns;
    double inherited_ns =
        waited_ns * inherited_factor(sweeper, wait.waiter->waiter, wait.waiter->serial);
    size_t count = compare_sides(sweeper, wait);
    double total_ns = (double)wait.causer->waited_ns;
    for (size_t index = 0; index < count; index++)
        total_ns += MAX(sweeper->excess[sweeper->causes[index]], 0);
    if (total_ns <= 0 || (inherited_ns == 0 && part_in_window(sweeper, wait.waiter) == 0))
        return;
    double direct = MIN(1, waited_ns / total_ns) * part_in_window(sweeper, wait.waiter);
    double indirect = inherited_ns / total_ns;
    for (size_t index = 0; index < count; index++) {
        uint32_t node = sweeper->causes[index];
        double ns = sweeper->excess[node];
        if (ns <= 0)
            continue;
        struct costs *costs =
            lookup_make(&sweeper->costs, pair_key(wait.causer->node, node), sizeof *costs);
        costs->short_ns += ns * direct;
        costs->long_ns += ns * indirect;
        blame(sweeper, node, wait.waiter, ns * direct);
    }
    if (wait.causer->waited_ns > 0)
        bequeath(
            sweeper, wait.causer->node,
            (struct legacy){wait.causer->first_serial, wait.causer->end_serial, direct + indirect});
    if (g_hash_table_size(sweeper->costs.table) > MOST_OPEN_COSTS)
        hand_in_costs(sweeper);
}

/*
 * Of waits that end together, one comes after those that its waiter caused, as it inherits from
 * them.
 */
static void pass_costs(struct sweeper *sweeper, struct wait *waits, size_t count)
{
    for (size_t index = 0; index < count; index++)
        sweeper->open_debts[waits[index].causer->node]++;
    for (size_t done = 0, before = SIZE_MAX; done < count;) {
        bool is_circular = done == before;
        before = done;
        for (size_t index = done; index < count; index++) {
            struct wait wait = waits[index];
            if (sweeper->open_debts[wait.waiter->waiter] && !is_circular)
                continue;
            if (wait.waiter->has_cost)
                pass_cost(sweeper, wait);
            sweeper->open_debts[wait.causer->node]--;
            waits[index] = waits[done];
            waits[done++] = wait;
        }
    }
}

static void end_span(struct sweeper *sweeper, int64_t start)
{
    if (start >= sweeper->time)
        return;
    struct critical_span *span = shuffle_add(
        sweeper->job->critical_spans, sizeof *span,
        (struct record_head){rank_of(sweeper, sweeper->location), 0, 0, sweeper->location, start});
    span->end = sweeper->time;
}

/* The waits all ended at one time, so the path may pass through several of them. */
static void follow_path(struct sweeper *sweeper, struct wait *waits, size_t count)
{
    for (size_t index = 0; index < count;) {
        struct wait wait = waits[index++];
        if (!wait.waiter || wait.waiter->waiter != sweeper->location ||
            wait.waiter->time > sweeper->time)
            continue;
        end_span(sweeper, wait.waiter->time);
        sweeper->location = wait.causer->node;
        sweeper->time = wait.causer->time;
        waits[index - 1].waiter = NULL;
        index = 0;
    }
}

static int compare_sides_by_wait(const void *left, const void *right)
{
    const struct interval *first = *(void *const *)left;
    const struct interval *second = *(void *const *)right;
    if (first->waiter != second->waiter || first->serial != second->serial)
        return COMPARE(pair_key(first->waiter, ~first->serial),
                       pair_key(second->waiter, ~second->serial));
    return COMPARE(first->head.kind + 0, second->head.kind + 0);
}

static void sweep_batch(struct sweeper *sweeper, struct batch *batch)
{
    struct wait *waits = (struct wait *)batch->records;
    size_t count = batch->count / 2;
    if (batch->count > 2)
        qsort(batch->records, batch->count, sizeof(struct record_head *), compare_sides_by_wait);
    else if (count && waits->waiter->head.kind == SIDE_CAUSER)
        *waits = (struct wait){waits->causer, waits->waiter};
    /* Only a temporary file that failed can leave a side alone, and then the results are void. */
    for (size_t index = 0; index < count; index++)
        if (waits[index].waiter->head.kind != SIDE_WAITER ||
            waits[index].causer->head.kind != SIDE_CAUSER)
            return;
    pass_costs(sweeper, waits, count);
    follow_path(sweeper, waits, count);
}

/* At the last rank to enter MPI_Finalize, or else at the last event. */
static void start_path(struct sweeper *sweeper)
{
    const struct sweep_job *job = sweeper->job;
    bool all_finalize = true;
    FOR_EACH_IN (const struct rank_facts, rank, job->run->ranks)
        all_finalize &= rank->last_time == NO_TIME || rank->finalize_enter != NO_TIME;
    int64_t latest = NO_TIME;
    for (uint32_t rank = 0; rank < job->run->trace->rank_count; rank++) {
        const struct rank_facts *facts = run_rank(job->run, rank);
        uint32_t location = job->run->trace->first_locations[rank];
        int64_t time = all_finalize ? facts->finalize_enter : facts->last_time;
        if (time != NO_TIME && clocks_aligned(job->graph->clocks, location, time) > latest) {
            latest = clocks_aligned(job->graph->clocks, location, time);
            sweeper->location = location;
            sweeper->time = time;
        }
    }
}

/* Where the last rank enters MPI_Init. */
static void end_path(struct sweeper *sweeper)
{
    const struct sweep_job *job = sweeper->job;
    int64_t start = 0;
    FOR_EACH_IN (const struct rank_facts, rank, job->run->ranks)
        if (rank->init_enter != NO_TIME)
            start = MAX(start, clocks_aligned(job->graph->clocks,
                                              job->run->trace->first_locations[rank->rank],
                                              rank->init_enter));
    end_span(sweeper, clocks_unaligned(job->graph->clocks, sweeper->location, start));
}

static void hand_in_blames(struct sweeper *sweeper)
{
    uint64_t key;
    const struct blame *found;
    LOOKUP_EACH (&sweeper->blames, key, found)
        g_array_append_vals(sweeper->job->blames, found, 1);
}

void sweep_waits(const struct sweep_job *job)
{
    size_t node_count = job->run->tree.nodes->len;
    g_autofree GArray **legacies = g_new0(GArray *, job->run->trace->locations->len);
    g_autofree double *excess = g_new0(double, node_count);
    g_autofree uint32_t *causes = g_new(uint32_t, node_count + 1);
    g_autofree uint32_t *open_debts = g_new0(uint32_t, job->run->trace->locations->len);
    struct sweeper sweeper = {job, legacies, open_debts, excess, causes};
    lookup_init(&sweeper.costs, g_free);
    lookup_init(&sweeper.blames, g_free);
    start_path(&sweeper);
    struct merge merge;
    struct batch batch = {0};
    merge_init(&merge, job->intervals, 0, READ_LAST_TIME);
    while (merge.record) {
        merge_take_batch(&merge, &batch);
        sweep_batch(&sweeper, &batch);
    }
    merge_deinit(&merge);
    batch_deinit(&batch);
    end_path(&sweeper);
    hand_in_costs(&sweeper);
    hand_in_blames(&sweeper);
    lookup_deinit(&sweeper.costs);
    lookup_deinit(&sweeper.blames);
    for (unsigned index = 0; index < job->run->trace->locations->len; index++)
        g_clear_pointer(&legacies[index], g_array_unref);
}
