#include "analyzer/steps/comparisons.h"

#include "analyzer/shuffle/cluster.h"
#include "runtime/support/lookup.h"

/* The blocks that play the same part in every comparison are summed up together. */
struct block_class {
    uint32_t looked_at; /* these two have a bit for each comparison */
    uint32_t in_base;
};

struct comparing_job {
    const struct pass_input *input;
    const struct steps *steps;
    const GArray *comparisons;
    GArray *classes;
    uint32_t *class_of;                        /* by slot */
    uint64_t step_counts[MOST_COMPARISONS][2]; /* looked at, and in the base */
    struct lookup contrasts;
    GMutex lock;
};

struct class_sums {
    const uint32_t *class_of;
    struct lookup sums; /* by class and node */
};

bool site_key_has(const struct site_key *key, const struct node *node)
{
    if (key->type != NO_ID)
        return node->region->type == key->type && !node_is_within(node, TRAITS_STARTUP);
    return node->region->id == key->region &&
           node_is_within(node, TRAIT_PARALLEL) == key->is_in_team &&
           (key->origin == NO_ID || node_origin(node) == key->origin);
}

static bool has_site(const struct comparison *comparison)
{
    return comparison->site.region != NO_ID || comparison->site.type != NO_ID;
}

static struct block_class classify(struct comparing_job *job, size_t block)
{
    struct block_class class = {0};
    for (unsigned index = 0; index < job->comparisons->len; index++) {
        const struct comparison *each = &g_array_index(job->comparisons, struct comparison, index);
        bool is_looked_at =
            block >= each->first && block < each->end && (block - each->first) % each->period == 0;
        if (!is_looked_at && (block < each->base_first || block >= each->base_end))
            continue;
        *(is_looked_at ? &class.looked_at : &class.in_base) |= 1u << index;
        job->step_counts[index][!is_looked_at] += steps_within(job->steps, block, block + 1);
    }
    return class;
}

static void classify_all(struct comparing_job *job)
{
    struct lookup numbers;
    lookup_init(&numbers, NULL);
    g_array_append_vals(job->classes, &(struct block_class){0}, 1);
    for (size_t block = 0; block < job->steps->block_count; block++) {
        struct block_class class = classify(job, block);
        uint64_t key = pair_key(class.looked_at, class.in_base);
        if (!lookup_get(&numbers, key)) {
            lookup_set(&numbers, key, GUINT_TO_POINTER(job->classes->len));
            g_array_append_val(job->classes, class);
        }
        job->class_of[block + 1] = GPOINTER_TO_UINT(lookup_get(&numbers, key));
    }
    lookup_deinit(&numbers);
}

static inline void add_to_class(void *data, size_t slot, uint32_t node, int64_t ns)
{
    struct class_sums *sums = data;
    *(int64_t *)lookup_make(&sums->sums, pair_key(sums->class_of[slot], node), sizeof ns) += ns;
}

static void join(struct contrast *all, const struct contrast *part)
{
    struct contrast joined = *all;
    if (!all->ranks || part->increase > all->increase ||
        (part->increase == all->increase && part->rank < all->rank))
        joined = *part;
    bool is_less = !all->ranks || part->least_level < all->least_level ||
                   (part->least_level == all->least_level && part->least_rank < all->least_rank);
    joined.least_rank = (is_less ? part : all)->least_rank;
    joined.least_level = (is_less ? part : all)->least_level;
    joined.increases = all->increases + part->increases;
    joined.ranks = all->ranks + part->ranks;
    *all = joined;
}

/* Fills `sides`: by comparison and node, the nanoseconds that are looked at and those of the base.
 */
static void sum_sides(const struct comparing_job *job, struct lookup *sums, bool is_worker,
                      struct lookup *sides)
{
    uint64_t key;
    const int64_t *ns;
    LOOKUP_EACH (sums, key, ns) {
        struct block_class class = g_array_index(job->classes, struct block_class, key >> 32);
        const struct node *node = calltree_node(&job->input->run->tree, (uint32_t)key);
        if (is_worker && !node_is_within(node, TRAIT_PARALLEL) && !node_is_gpu_work(node))
            continue;
        for (unsigned index = 0; index < job->comparisons->len; index++) {
            const struct comparison *each =
                &g_array_index(job->comparisons, struct comparison, index);
            if (!((class.looked_at | class.in_base) >> index & 1) ||
                (has_site(each) && !site_key_has(&each->site, node)))
                continue;
            int64_t *both = lookup_make(sides, pair_key(index, has_site(each) ? NO_ID : node->id),
                                        2 * sizeof *both);
            both[class.in_base >> index & 1] += *ns;
        }
    }
}

/* Keeps in `best`, by comparison and node, the contrast of the thread with the greatest increase.
 */
static void compare_thread(const struct comparing_job *job, struct stretch_reader stretches,
                           const int64_t *edges, struct lookup *best)
{
    const struct run *run = job->input->run;
    const struct location *location = trace_location(run->trace, stretches.location);
    struct class_sums sums = {job->class_of};
    lookup_init(&sums.sums, g_free);
    walk_blocks(&stretches, edges, job->steps->block_count, run_rank(run, location->rank)->window,
                add_to_class, &sums);
    struct lookup sides;
    lookup_init(&sides, g_free);
    sum_sides(job, &sums.sums, location->thread > 0, &sides);
    uint64_t key;
    const int64_t *both;
    LOOKUP_EACH (&sides, key, both) {
        const uint64_t *counts = job->step_counts[key >> 32];
        int64_t level = both[0] / (int64_t)MAX(counts[0], 1);
        int64_t increase = level - both[1] / (int64_t)MAX(counts[1], 1);
        struct contrast *kept = lookup_make(best, key, sizeof *kept);
        if (!kept->ranks || increase > kept->increase)
            *kept =
                (struct contrast){key >> 32, (uint32_t)key,  1,    location->rank, level, increase,
                                  increase,  location->rank, level};
    }
    lookup_deinit(&sides);
    lookup_deinit(&sums.sums);
}

static void compare_rank(uint32_t rank, void *data)
{
    struct comparing_job *job = data;
    const struct run *run = job->input->run;
    if (!run_rank(run, rank)->is_recorded)
        return;
    g_autofree int64_t *edges = steps_read_edges(job->steps, rank);
    struct lookup best;
    lookup_init(&best, g_free);
    struct merge packs;
    graph_read_stretches(job->input->graph, rank, &packs);
    const uint32_t *first = &run->trace->first_locations[rank];
    for (uint32_t location = first[0]; location < first[1]; location++)
        compare_thread(job, (struct stretch_reader){&packs, location}, edges, &best);
    merge_deinit(&packs);
    g_mutex_lock(&job->lock);
    uint64_t key;
    const struct contrast *own;
    LOOKUP_EACH (&best, key, own)
        join(lookup_make(&job->contrasts, key, sizeof *own), own);
    g_mutex_unlock(&job->lock);
    lookup_deinit(&best);
}

static int compare_contrasts(const void *left, const void *right)
{
    const struct contrast *first = left;
    const struct contrast *second = right;
    return COMPARE(pair_key(first->comparison, first->node),
                   pair_key(second->comparison, second->node));
}

static GArray *gather(const struct run *run, struct lookup *contrasts)
{
    g_autoptr(GArray) parts = LIST_OF(contrast);
    uint64_t key;
    const struct contrast *found;
    LOOKUP_EACH (contrasts, key, found)
        g_array_append_vals(parts, found, 1);
    cluster_gather(parts);
    GArray *all = LIST_OF(contrast);
    if (cluster_self() > 0)
        return all;
    FOR_EACH_IN (struct contrast, part, parts)
        part->node = part->node == NO_ID ? NO_ID : run_home_node(run, part->rank, part->node);
    g_array_sort(parts, compare_contrasts);
    FOR_EACH_IN (const struct contrast, part, parts) {
        struct contrast *last =
            all->len ? &g_array_index(all, struct contrast, all->len - 1) : NULL;
        if (last && compare_contrasts(last, part) == 0)
            join(last, part);
        else
            g_array_append_vals(all, part, 1);
    }
    return all;
}

GArray *comparisons_make(const struct pass_input *input, const struct steps *steps,
                         GArray *comparisons)
{
    cluster_broadcast(comparisons);
    if (!comparisons->len)
        return LIST_OF(contrast);
    g_autoptr(GArray) classes = LIST_OF(block_class);
    g_autofree uint32_t *class_of = g_new0(uint32_t, steps->block_count + 2);
    struct comparing_job job = {input, steps, comparisons, classes, class_of};
    classify_all(&job);
    lookup_init(&job.contrasts, g_free);
    workers_run_ranks("Comparing steps", input->run->trace->rank_count, compare_rank, &job);
    GArray *contrasts = gather(input->run, &job.contrasts);
    lookup_deinit(&job.contrasts);
    return contrasts;
}
