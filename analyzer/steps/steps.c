#include "analyzer/steps/steps.h"

#include "analyzer/passes/waits.h"
#include "analyzer/read/restriction.h"
#include "analyzer/shuffle/cluster.h"
#include "analyzer/steps/entries.h"
#include "analyzer/steps/shapes.h"

enum { EDGES_PER_PACK = 250, ROWS_PER_PAGE = 1024 };

enum series { SERIES_EDGES, SERIES_WAITS };

struct edge_pack {
    struct record_head head; /* its group is the series, and its order the first one's block */
    int64_t times[];
};

struct cutting_job {
    const struct pass_input *input;
    struct steps *steps;
    const struct node *marker;      /* NULL if this process has no rank that was recorded */
    const enum loop_part *parts;    /* by node */
    const struct selection *wanted; /* may be NULL */
    GMutex lock;
};

/* Cuts one rank's time into steps. */
struct cutter {
    const struct cutting_job *job;
    uint32_t rank;
    uint32_t location;
    struct merge waits;
    struct step_block *blocks;
    int64_t *edges;
    struct step_row *longest; /* may be NULL */
    GArray *rows;
    struct time_span selected;
    uint64_t step;
    int64_t begin; /* NO_TIME before the first step */
    int64_t shares_ns[SHARE_COUNT];
    int64_t held_ns[SHARE_COUNT]; /* since the last place at which the step may end */
};

/* Of the waits in the calls that are entered before this time. */
static void take_waits(struct cutter *cutter, int64_t until)
{
    const struct calltree *tree = &cutter->job->input->run->tree;
    for (; merge_is_in(&cutter->waits, cutter->location) && cutter->waits.record->order < until;
         merge_advance(&cutter->waits)) {
        const struct settled_wait *wait = (const void *)cutter->waits.record;
        if (wait->sync.head.kind != SYNC_WAITER || wait->metric >= METRIC_COUNT)
            continue;
        cutter->shares_ns[region_activity(calltree_node(tree, wait->sync.node)->region)] -=
            wait->ns;
        cutter->shares_ns[SHARE_WAITING] += wait->ns;
    }
}

static void hand_in_rows(struct cutter *cutter)
{
    uint64_t first = cutter->rows->len ? g_array_index(cutter->rows, struct step_row, 0).step : 0;
    if (cutter->rows->len)
        ledger_add_page(cutter->job->steps->rows, first / ROWS_PER_PAGE, cutter->rows);
    cutter->rows->len = 0;
}

static void end_step(struct cutter *cutter, int64_t end)
{
    const struct steps *steps = cutter->job->steps;
    struct step_block *block = &cutter->blocks[cutter->step >> steps->block_bits];
    block->ns += end - cutter->begin;
    int64_t left = end - cutter->begin;
    for (int share = SHARE_COUNT - 1; share >= 0; share--) {
        int64_t ns = share == SHARE_COMPUTE ? left : CLAMP(cutter->shares_ns[share], 0, left);
        block->shares_ns[share] += ns;
        left -= ns;
    }
    struct step_row row = {
        cutter->step, cutter->rank,
        clocks_aligned(cutter->job->input->graph->clocks, cutter->location, cutter->begin),
        end - cutter->begin, cutter->shares_ns[SHARE_WAITING]};
    if (cutter->longest && row.ns > cutter->longest[cutter->step >> steps->block_bits].ns)
        cutter->longest[cutter->step >> steps->block_bits] = row;
    if (steps->rows &&
        span_has(run_rank(cutter->job->input->run, cutter->rank)->window, cutter->begin))
        g_array_append_val(cutter->rows, row);
    if (++cutter->step % ROWS_PER_PAGE == 0)
        hand_in_rows(cutter);
}

static void cut_at(struct cutter *cutter, int64_t time)
{
    const struct steps *steps = cutter->job->steps;
    take_waits(cutter, time);
    if (cutter->begin != NO_TIME)
        end_step(cutter, time);
    memset(cutter->shares_ns, 0, sizeof cutter->shares_ns);
    cutter->begin = time;
    const struct selection *wanted = cutter->job->wanted;
    if (wanted && cutter->step == wanted->first_step)
        cutter->selected.from = time;
    if (wanted && cutter->step <= wanted->last_step + 1)
        cutter->selected.until = time;
    size_t block = cutter->step >> steps->block_bits;
    if (cutter->step == steps->loop.step_count)
        cutter->edges[steps->block_count] = time;
    else if (cutter->step == steps_first_of(steps, block))
        cutter->edges[block] = time;
}

/* The step at hand lasts until this time at least. */
static inline int64_t take_held(struct cutter *cutter, int64_t time)
{
    for (int share = 0; share < SHARE_COUNT; share++) {
        cutter->shares_ns[share] += cutter->held_ns[share];
        cutter->held_ns[share] = 0;
    }
    return time;
}

static inline bool enters(const struct entry_walk *walk, const struct node *marker)
{
    const struct node *node = walk->current;
    if (walk->kept->depth >= marker->depth)
        return false;
    while (node->depth > marker->depth)
        node = node->parent;
    return node == marker;
}

/* The last step ends with the last of the loop's calls that follow its start without a break. */
static void cut_steps(struct cutter *cutter, struct entry_walk *walk)
{
    const struct cutting_job *job = cutter->job;
    const struct main_loop *loop = &job->steps->loop;
    uint64_t entries_left = loop->skipped;
    int64_t last_end = rank_parallel_span(run_rank(job->input->run, cutter->rank)).from;
    while (cutter->step < loop->step_count && entry_walk_next(walk)) {
        if (enters(walk, job->marker) && entries_left-- == 0) {
            entries_left = loop->period - 1;
            cut_at(cutter, loop->begins_early ? MIN(last_end, walk->stretch.start)
                                              : take_held(cutter, walk->stretch.start));
        }
        bool is_last = cutter->begin != NO_TIME && cutter->step + 1 == loop->step_count;
        enum loop_part part = job->parts[walk->current->id];
        if (is_last && walk->was_certain &&
            ((!part && walk->current != job->marker->parent) ||
             walk->current->region->traits & TRAIT_FINALIZE))
            break;
        cutter->held_ns[region_activity(walk->node->region)] +=
            walk->stretch.end - walk->stretch.start;
        /* A call that comes only now and then would move that step's edge past its work. */
        if (loop->begins_early
                ? node_is_call(walk->node) && (part == IN_EVERY_TURN || cutter->begin == NO_TIME)
                : part != OUTSIDE_LOOP)
            last_end = take_held(cutter, walk->stretch.end);
    }
    while (cutter->step < loop->step_count)
        cut_at(cutter, MAX(last_end, cutter->begin));
}

static void hand_in_series(const struct cutter *cutter, enum series series)
{
    const struct steps *steps = cutter->job->steps;
    for (size_t first = 0; first <= steps->block_count; first += EDGES_PER_PACK) {
        size_t count = MIN(steps->block_count + 1 - first, EDGES_PER_PACK);
        struct edge_pack *pack = shuffle_add(
            steps->edges, sizeof *pack + count * sizeof *pack->times,
            (struct record_head){.rank = cutter->rank, .group = series, .order = (int64_t)first});
        for (size_t index = 0; index < count; index++)
            pack->times[index] =
                series == SERIES_EDGES
                    ? cutter->edges[first + index]
                    : (int64_t)cutter->blocks[first + index].shares_ns[SHARE_WAITING];
    }
}

static bool is_longer(const struct step_row *first, const struct step_row *second)
{
    return first->ns != second->ns ? first->ns > second->ns : first->rank < second->rank;
}

static void hand_in_blocks(struct cutting_job *job, const struct cutter *cutter)
{
    struct time_span window = run_rank(job->input->run, cutter->rank)->window;
    g_mutex_lock(&job->lock);
    for (size_t index = 0; index <= job->steps->block_count; index++) {
        struct step_block *block = &job->steps->blocks[index];
        int64_t begin =
            clocks_aligned(job->input->graph->clocks, cutter->location, cutter->edges[index]);
        job->steps->fronts[index] = MAX(job->steps->fronts[index], begin);
        if (cutter->longest && is_longer(&cutter->longest[index], &job->steps->longest[index]))
            job->steps->longest[index] = cutter->longest[index];
        block->ranks_outside +=
            index < job->steps->block_count &&
            (cutter->edges[index] < window.from || cutter->edges[index + 1] > window.until);
        block->ns += cutter->blocks[index].ns;
        for (int share = 0; share < SHARE_COUNT; share++)
            block->shares_ns[share] += cutter->blocks[index].shares_ns[share];
    }
    g_mutex_unlock(&job->lock);
}

static void cut_rank(uint32_t rank, void *data)
{
    struct cutting_job *job = data;
    const struct run *run = job->input->run;
    if (!run_rank(run, rank)->is_recorded || !job->marker)
        return;
    g_autofree struct step_block *blocks = g_new0(struct step_block, job->steps->block_count + 1);
    g_autofree int64_t *edges = g_new0(int64_t, job->steps->block_count + 1);
    g_autofree struct step_row *longest =
        job->steps->longest ? g_new0(struct step_row, job->steps->block_count + 1) : NULL;
    g_autoptr(GArray) rows = LIST_OF(step_row);
    struct cutter cutter = {job,
                            rank,
                            run->trace->first_locations[rank],
                            .blocks = blocks,
                            .edges = edges,
                            .longest = longest,
                            .rows = rows,
                            .begin = NO_TIME};
    waits_include(job->input, rank, &cutter.waits);
    struct entry_walk walk;
    entry_walk_init(&walk, run, job->input->graph, rank);
    cut_steps(&cutter, &walk);
    entry_walk_deinit(&walk);
    merge_deinit(&cutter.waits);
    hand_in_rows(&cutter);
    hand_in_series(&cutter, SERIES_EDGES);
    if (job->input->purposes & FOR_TIMELINE)
        hand_in_series(&cutter, SERIES_WAITS);
    hand_in_blocks(job, &cutter);
    if (job->wanted)
        workers_append(job->steps->selected, &(struct rank_window){rank, cutter.selected});
}

static int compare_rows(const void *left, const void *right)
{
    const struct step_row *first = left;
    const struct step_row *second = right;
    return first->step != second->step ? COMPARE(first->step, second->step)
                                       : COMPARE(first->rank, second->rank);
}

static void steps_destroy(void *data)
{
    struct steps *steps = data;
    g_free(steps->blocks);
    g_free(steps->fronts);
    g_free(steps->longest);
    g_array_unref(steps->selected);
    g_clear_pointer(&steps->edges, shuffle_destroy);
    g_clear_pointer(&steps->rows, ledger_destroy);
    g_free(steps);
}

static void cut_all(const struct pass_input *input, struct steps *steps, const uint64_t *keys,
                    GHashTable *members)
{
    const struct run *run = input->run;
    while ((steps->loop.step_count - 1) >> steps->block_bits >= MOST_BLOCKS)
        steps->block_bits++;
    steps->block_count = ((steps->loop.step_count - 1) >> steps->block_bits) + 1;
    steps->blocks = g_new0(struct step_block, steps->block_count + 1);
    steps->fronts = g_new0(int64_t, steps->block_count + 1);
    if (input->purposes & FOR_TIMELINE)
        steps->longest = g_new0(struct step_row, steps->block_count + 1);
    steps->edges = shuffle_create(run->trace->rank_count);
    g_autofree enum loop_part *parts = g_new0(enum loop_part, run->tree.nodes->len);
    FOR_EACH (const struct node, node, run->tree.nodes) {
        parts[node->id] =
            node->parent && parts[node->parent->id]
                ? parts[node->parent->id]
                : GPOINTER_TO_UINT(g_hash_table_lookup(members, GSIZE_TO_POINTER(keys[node->id])));
        steps->marker = keys[node->id] == steps->loop.marker_key ? node : steps->marker;
    }
    struct cutting_job job = {input, steps, steps->marker, parts,
                              .wanted = input->purposes & FOR_WINDOWS ? input->options : NULL};
    uint32_t first_rank = 0;
    while (!run_rank(run, first_rank)->is_recorded)
        first_rank++;
    steps->start_ns =
        MAX(clocks_aligned(input->graph->clocks, run->trace->first_locations[first_rank],
                           rank_parallel_span(run_rank(run, first_rank)).from),
            0);
    workers_run_ranks("Timing the steps", run->trace->rank_count, cut_rank, &job);
    shuffle_flush(steps->edges);
    cluster_share(steps->selected);
    cluster_max(steps->fronts, steps->block_count + 1);
    cluster_sum((uint64_t *)steps->blocks,
                (steps->block_count + 1) * sizeof *steps->blocks / sizeof(uint64_t));
    for (steps->end_block = steps->block_count;
         steps->end_block && steps->blocks[steps->end_block - 1].ranks_outside;)
        steps->end_block--;
    while (steps->first_block < steps->end_block && steps->blocks[steps->first_block].ranks_outside)
        steps->first_block++;
    if (steps->rows)
        ledger_gather(steps->rows, NULL, NULL);
}

struct pass_result find_steps(const struct pass_input *input)
{
    struct steps *steps = g_new0(struct steps, 1);
    g_autofree uint64_t *keys = path_keys(&input->run->tree);
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    steps->rows = input->purposes & FOR_STEP_ROWS
                      ? ledger_create(sizeof(struct step_row), compare_rows)
                      : NULL;
    steps->selected = LIST_OF(rank_window);
    steps->loop = main_loop_find(input, keys, members);
    if (steps->loop.step_count)
        cut_all(input, steps, keys, members);
    return (struct pass_result){.data = steps, .destroy = steps_destroy};
}

double steps_median_seconds(const struct steps *steps)
{
    g_autofree double *seconds = steps_list_seconds(steps);
    return median_of(seconds + steps->first_block, steps->end_block - steps->first_block);
}

double *steps_list_seconds(const struct steps *steps)
{
    double *seconds = g_new(double, steps->block_count);
    for (size_t block = 0; block < steps->block_count; block++)
        seconds[block] = to_seconds(MAX(steps->fronts[block + 1] - steps->fronts[block], 0)) /
                         (double)steps_within(steps, block, block + 1);
    return seconds;
}

static int64_t *read_series(const struct steps *steps, uint32_t rank, enum series series)
{
    int64_t *times = g_new0(int64_t, steps->block_count + 1);
    struct merge packs;
    for (merge_init(&packs, steps->edges, rank, READ_AND_KEEP); packs.record;
         merge_advance(&packs)) {
        const struct edge_pack *pack = (const void *)packs.record;
        if (pack->head.group == series)
            memcpy(times + pack->head.order, pack->times, pack->head.size - sizeof *pack);
    }
    merge_deinit(&packs);
    return times;
}

int64_t *steps_read_edges(const struct steps *steps, uint32_t rank)
{
    return read_series(steps, rank, SERIES_EDGES);
}

int64_t *steps_read_waits(const struct steps *steps, uint32_t rank)
{
    return read_series(steps, rank, SERIES_WAITS);
}
