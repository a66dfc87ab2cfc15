#include "analyzer/steps/losses.h"

#include "analyzer/shuffle/cluster.h"

struct slot_time {
    int64_t sum;
    int64_t most; /* or that of the loser's rank */
};

struct losing_job {
    const struct pass_input *input;
    const struct steps *steps;
    const GArray *losers;
    size_t slot_count;
    uint32_t *losers_of;     /* by node: a bit for each */
    struct slot_time *times; /* by loser and slot */
    uint64_t *threads;       /* by loser: those that have any */
    GMutex lock;
};

struct thread_times {
    const struct losing_job *job;
    int64_t *ns; /* by loser and slot */
    uint32_t losers;
};

static inline void add_to_losers(void *data, size_t slot, uint32_t node, int64_t ns)
{
    struct thread_times *times = data;
    times->losers |= times->job->losers_of[node];
    for (uint32_t left = times->job->losers_of[node]; left; left &= left - 1)
        times->ns[__builtin_ctz(left) * times->job->slot_count + slot] += ns;
}

static void hand_in(struct losing_job *job, uint32_t rank, struct thread_times *own)
{
    g_mutex_lock(&job->lock);
    for (; own->losers; own->losers &= own->losers - 1) {
        unsigned index = __builtin_ctz(own->losers);
        const struct loser *loser = &g_array_index(job->losers, struct loser, index);
        job->threads[index]++;
        for (size_t place = index * job->slot_count; place < (index + 1) * job->slot_count;
             place++) {
            job->times[place].sum += own->ns[place];
            if (loser->measure != LOSS_IS_LEAD || loser->rank == rank)
                job->times[place].most = MAX(job->times[place].most, own->ns[place]);
            own->ns[place] = 0;
        }
    }
    g_mutex_unlock(&job->lock);
}

static void sum_rank(uint32_t rank, void *data)
{
    struct losing_job *job = data;
    const struct run *run = job->input->run;
    if (!run_rank(run, rank)->is_recorded)
        return;
    g_autofree int64_t *edges = steps_read_edges(job->steps, rank);
    g_autofree int64_t *ns = g_new0(int64_t, job->losers->len * job->slot_count);
    struct thread_times own = {job, ns};
    struct merge packs;
    graph_read_stretches(job->input->graph, rank, &packs);
    const uint32_t *first = &run->trace->first_locations[rank];
    for (uint32_t location = first[0]; location < first[1]; location++) {
        walk_blocks(&(struct stretch_reader){&packs, location}, edges, job->steps->block_count,
                    run_rank(run, rank)->window, add_to_losers, &own);
        hand_in(job, rank, &own);
    }
    merge_deinit(&packs);
}

static void gather(struct losing_job *job)
{
    size_t count = job->losers->len * job->slot_count;
    cluster_sum(job->threads, job->losers->len);
    if (cluster_self() > 0)
        cluster_send(0, job->times, count * sizeof *job->times);
    for (unsigned process = 1; cluster_self() == 0 && process < cluster_size(); process++) {
        g_autoptr(GBytes) bytes = cluster_receive(process);
        const struct slot_time *others = g_bytes_get_data(bytes, NULL);
        for (size_t place = 0; place < count; place++)
            job->times[place] = (struct slot_time){job->times[place].sum + others[place].sum,
                                                   MAX(job->times[place].most, others[place].most)};
    }
}

double *losses_by_block(const struct pass_input *input, const struct steps *steps, GArray *losers)
{
    cluster_broadcast(losers);
    if (!losers->len)
        return NULL;
    const struct run *run = input->run;
    size_t slot_count = steps->block_count + 2;
    g_autofree uint32_t *losers_of = g_new0(uint32_t, run->tree.nodes->len);
    FOR_EACH (const struct node, node, run->tree.nodes)
        for (unsigned index = 0; index < losers->len; index++)
            losers_of[node->id] |=
                (uint32_t)site_key_has(&g_array_index(losers, struct loser, index).site, node)
                << index;
    g_autofree struct slot_time *times = g_new0(struct slot_time, losers->len * slot_count);
    g_autofree uint64_t *threads = g_new0(uint64_t, losers->len);
    struct losing_job job = {input, steps, losers, slot_count, losers_of, times, threads};
    workers_run_ranks("Dating the findings", run->trace->rank_count, sum_rank, &job);
    gather(&job);

    double *losses = g_new(double, losers->len *slot_count);
    uint32_t ranks = run_recorded_ranks(run);
    for (size_t place = 0; place < losers->len * slot_count; place++) {
        size_t index = place / slot_count;
        double mean = (double)times[place].sum / (double)MAX(threads[index], ranks);
        losses[place] = g_array_index(losers, struct loser, index).measure == LOSS_IS_TIME
                            ? mean
                            : (double)times[place].most - mean;
    }
    return losses;
}
