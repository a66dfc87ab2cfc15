#include "analyzer/steps/census.h"

#include "analyzer/shuffle/cluster.h"
#include "analyzer/steps/entries.h"

struct census_job {
    const struct pass_input *input;
    const uint64_t *keys;
    struct path_count *all;   /* by node */
    struct path_count **owns; /* by worker, likewise: of the rank at hand */
    GMutex lock;
};

static void join(struct path_count *all, const struct path_count *part)
{
    struct path_count joined = all->ranks && all->rank < part->rank ? *all : *part;
    joined.fewest = all->ranks ? MIN(all->fewest, part->fewest) : part->fewest;
    joined.most = MAX(all->most, part->most);
    joined.has_io = all->has_io || part->has_io;
    joined.ranks = all->ranks + part->ranks;
    *all = joined;
}

/* A parent is listed before its children. */
static void count_entries(struct entry_walk *walk, struct path_count *own, GPtrArray *entered)
{
    while (entry_walk_next(walk)) {
        unsigned place = entered->len;
        for (const struct node *node = walk->current; node != walk->kept; node = node->parent) {
            struct path_count *count = &own[node->id];
            if (G_UNLIKELY(!count->most++)) {
                count->first_entry = count->last_entry = walk->stretch.start;
                g_ptr_array_insert(entered, (int)place, (void *)node);
            }
            count->longest_gap = MAX(count->longest_gap, walk->stretch.start - count->last_entry);
            count->last_entry = walk->stretch.start;
        }
        own[walk->current->id].ns += walk->stretch.end - walk->stretch.start;
    }
}

static void count_rank(uint32_t rank, void *data)
{
    struct census_job *job = data;
    const struct run *run = job->input->run;
    if (!job->owns[worker_index])
        job->owns[worker_index] = g_new0(struct path_count, run->tree.nodes->len);
    struct path_count *own = job->owns[worker_index];
    g_autoptr(GPtrArray) entered = g_ptr_array_new();
    struct entry_walk walk;
    entry_walk_init(&walk, run, job->input->graph, rank);
    count_entries(&walk, own, entered);
    entry_walk_deinit(&walk);

    g_mutex_lock(&job->lock);
    for (unsigned index = entered->len; index-- > 0;) {
        const struct node *node = entered->pdata[index];
        struct path_count *count = &own[node->id];
        count->key = job->keys[node->id];
        count->parent_key = job->keys[node->parent->id];
        count->region = node->region->id;
        count->depth = node->depth;
        count->ranks = 1;
        count->rank = rank;
        count->fewest = count->most;
        count->has_io |= node->region->type == TYPE_IO;
        own[node->parent->id].has_io |= count->has_io;
        own[node->parent->id].ns += count->ns;
        join(&job->all[node->id], count);
        *count = (struct path_count){0};
    }
    g_mutex_unlock(&job->lock);
    own[ROOT_NODE] = (struct path_count){0};
}

static int compare_keys(const void *left, const void *right)
{
    return COMPARE(((const struct path_count *)left)->key, ((const struct path_count *)right)->key);
}

GArray *census_take(const struct pass_input *input, const uint64_t *keys)
{
    size_t node_count = input->run->tree.nodes->len;
    g_autofree struct path_count *all = g_new0(struct path_count, node_count);
    g_autofree struct path_count **owns = g_new0(struct path_count *, workers_count());
    workers_run_ranks("Looking for the main loop", input->run->trace->rank_count, count_rank,
                      &(struct census_job){input, keys, all, owns});
    for (unsigned index = 0; index < workers_count(); index++)
        g_free(owns[index]);

    g_autoptr(GArray) parts = LIST_OF(path_count);
    for (size_t node = 0; node < node_count; node++)
        if (all[node].ranks)
            g_array_append_val(parts, all[node]);
    cluster_gather(parts);
    g_array_sort(parts, compare_keys);
    GArray *census = LIST_OF(path_count);
    struct path_count *last = NULL;
    FOR_EACH_IN (const struct path_count, part, parts) {
        if (last && last->key == part->key) {
            join(last, part);
            continue;
        }
        g_array_append_vals(census, part, 1);
        last = &g_array_index(census, struct path_count, census->len - 1);
    }
    cluster_broadcast(census);
    return census;
}
