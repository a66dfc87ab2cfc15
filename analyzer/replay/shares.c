#include "analyzer/replay/shares.h"

#include "analyzer/shuffle/cluster.h"

enum { ALL_BLOCKS = 1 << 19, LEAST_BLOCKS = 1 << 8 };

/* What is known of a load on some ranks. */
struct census {
    uint64_t fewest_visits; /* these two: on the locations that have any */
    uint64_t most_visits;
    uint64_t rounds;
    uint32_t ranks; /* these two: that have any */
    uint32_t locations;
    uint32_t team_threads; /* of the program */
    bool is_on_master;
};

struct survey {
    const struct shares *shares;
    GMutex lock;
    GArray *censuses;
    uint64_t *sums;
};

static const struct subject *subject_of(const struct shares *shares, size_t load)
{
    return &g_array_index(shares->stage->plan->subjects, struct subject, load / 2);
}

static void census_join(struct census *all, const struct census *part)
{
    if (part->locations)
        all->fewest_visits =
            all->locations ? MIN(all->fewest_visits, part->fewest_visits) : part->fewest_visits;
    all->most_visits = MAX(all->most_visits, part->most_visits);
    all->rounds = MAX(all->rounds, part->rounds);
    all->ranks += part->ranks;
    all->locations += part->locations;
    all->team_threads += part->team_threads;
    all->is_on_master |= part->is_on_master;
}

static void count_location(const struct shares *shares, struct walk *walk, uint32_t index,
                           struct census *censuses)
{
    g_autofree struct progress *all = g_new0(struct progress, shares->load_count);
    uint64_t rounds = 0;
    bool is_in_team = false;
    walk_start(walk, index);
    for (enum step step; (step = walk_next(walk)) != STEP_NONE;) {
        if (step == STEP_STRETCH && walk->role->has_work) {
            struct progress *progress = &all[load_of(walk->role)];
            progress->portion += walk_ends_visit(walk);
            progress->is_open = !walk_ends_visit(walk) && (progress->is_open || walk->ns);
        } else if (step != STEP_STRETCH) {
            rounds += step == STEP_RANKS_MEET;
            is_in_team |= step == STEP_TEAM_MEETS;
            for (size_t load = 0; load < shares->load_count; load++)
                if (meeting_ends_portion(step, load, BY_VISIT, &all[load]))
                    all[load] = (struct progress){all[load].portion + 1};
        }
    }
    const struct location *location = trace_location(shares->stage->run->trace, index);
    uint32_t program = run_rank(shares->stage->run, location->rank)->program;
    for (size_t load = 0; load < shares->load_count; load++) {
        uint64_t visits = all[load].portion + all[load].is_open;
        if (subject_of(shares, load)->program == program && shares_load(location, load))
            census_join(&censuses[load],
                        &(struct census){visits, visits, rounds, 0, visits > 0, is_in_team,
                                         visits && location->rank == shares->master});
    }
}

static void count_rank(uint32_t rank, void *data)
{
    struct survey *survey = data;
    const struct shares *shares = survey->shares;
    const uint32_t *first = &shares->stage->run->trace->first_locations[rank];
    g_autofree struct census *censuses = g_new0(struct census, shares->load_count);
    struct walk walk;
    walk_init(&walk, shares->stage, rank);
    for (uint32_t location = first[0]; location < first[1]; location++)
        count_location(shares, &walk, location, censuses);
    walk_deinit(&walk);
    g_mutex_lock(&survey->lock);
    for (size_t load = 0; load < shares->load_count; load++) {
        censuses[load].ranks = censuses[load].locations > 0;
        census_join(&g_array_index(survey->censuses, struct census, load), &censuses[load]);
    }
    g_mutex_unlock(&survey->lock);
}

static struct load choose_portions(const struct shares *shares, size_t load,
                                   const struct census *census)
{
    const struct run *run = shares->stage->run;
    const struct subject *subject = subject_of(shares, load);
    if (!subject->may_be_balanced || !census->locations)
        return (struct load){NOT_BALANCED};
    uint32_t ranks = programs_get(&run->programs, subject->program)->ranks->len;
    bool spares_master = shares->master != NO_ID && !census->is_on_master && census->ranks > 1 &&
                         run_rank(run, shares->master)->program == subject->program;
    uint32_t members = load_is_in_team(load) ? census->team_threads : ranks - spares_master;
    if (census->locations == members && census->fewest_visits == census->most_visits)
        return (struct load){BY_VISIT, members, spares_master, census->most_visits};
    return load_is_in_team(load) ? (struct load){BY_TEAM, census->ranks, spares_master, 1}
                                 : (struct load){BY_ROUND, members, spares_master, census->rounds};
}

static void lay_out_blocks(struct shares *shares)
{
    size_t balanced = 0;
    for (size_t index = 0; index < shares->load_count; index++)
        balanced += shares->loads[index].portioning != NOT_BALANCED;
    size_t most = MAX(ALL_BLOCKS / MAX(balanced, 1), LEAST_BLOCKS);
    for (struct load *load = shares->loads; load < shares->loads + shares->load_count; load++) {
        while (load->portions >> load->block_bits > most)
            load->block_bits++;
        load->first_block = shares->block_count;
        shares->block_count = block_of(load, load->portions) + 1;
    }
}

static void take_census(struct survey *survey, struct shares *shares)
{
    g_array_set_size(survey->censuses, shares->load_count);
    workers_run_ranks("Counting visits", shares->stage->run->trace->rank_count, count_rank, survey);
    cluster_share(survey->censuses);
    struct census *all = (struct census *)survey->censuses->data;
    for (size_t index = shares->load_count; index < survey->censuses->len; index++)
        census_join(&all[index % shares->load_count], &all[index]);
    for (size_t load = 0; load < shares->load_count; load++)
        shares->loads[load] = choose_portions(shares, load, &all[load]);
    lay_out_blocks(shares);
}

/* `call_ns` is the location's time in calls so far. */
static void end_portion(const struct load *load, struct progress *progress, uint64_t *call_sums,
                        int64_t call_ns)
{
    if (call_sums && (progress->is_open || load->portioning == BY_ROUND))
        call_sums[block_of(load, progress->portion)] += call_ns - progress->call_mark;
    *progress = (struct progress){progress->portion + 1, .call_mark = call_ns};
}

void shares_sum_location(const struct shares *shares, struct walk *walk, uint32_t index,
                         uint64_t *sums, uint64_t *call_sums)
{
    const struct location *location = trace_location(shares->stage->run->trace, index);
    g_autofree struct progress *all = g_new0(struct progress, shares->load_count);
    int64_t call_ns = 0;
    walk_start(walk, index);
    for (enum step step; (step = walk_next(walk)) != STEP_NONE;) {
        if (step != STEP_STRETCH) {
            call_ns += step == STEP_RANKS_MEET ? walk->meeting_leave - walk->now : 0;
            for (size_t load = 0; load < shares->load_count; load++)
                if (meeting_ends_portion(step, load, shares->loads[load].portioning, &all[load]))
                    end_portion(&shares->loads[load], &all[load], call_sums, call_ns);
            continue;
        }
        call_ns += walk_is_in_call(walk) ? walk->ns : 0;
        if (!walk->role->has_work)
            continue;
        const struct load *load = &shares->loads[load_of(walk->role)];
        struct progress *progress = &all[load_of(walk->role)];
        if (load->portioning == NOT_BALANCED || !shares_load(location, load_of(walk->role)))
            continue;
        sums[block_of(load, progress->portion)] += walk_kept_ns(walk);
        if (load->portioning == BY_VISIT && !progress->is_open)
            progress->call_mark = call_ns;
        progress->is_open |= walk->ns > 0;
        if (load->portioning == BY_VISIT && walk_ends_visit(walk))
            end_portion(load, progress, call_sums, call_ns);
    }
}

static void sum_rank(uint32_t rank, void *data)
{
    struct survey *survey = data;
    const struct shares *shares = survey->shares;
    const uint32_t *first = &shares->stage->run->trace->first_locations[rank];
    g_autofree uint64_t *sums = g_new0(uint64_t, shares->block_count);
    struct walk walk;
    walk_init(&walk, shares->stage, rank);
    for (uint32_t location = first[0]; location < first[1]; location++)
        shares_sum_location(shares, &walk, location, sums, NULL);
    walk_deinit(&walk);
    g_mutex_lock(&survey->lock);
    for (size_t block = 0; block < shares->block_count; block++)
        survey->sums[block] += sums[block];
    g_mutex_unlock(&survey->lock);
}

static void take_sums(struct survey *survey, struct shares *shares)
{
    GArray *sums =
        g_array_set_size(g_array_new(false, true, sizeof(uint64_t)), shares->block_count);
    survey->sums = (uint64_t *)sums->data;
    workers_run_ranks("Summing visits", shares->stage->run->trace->rank_count, sum_rank, survey);
    cluster_sum(survey->sums, shares->block_count);
    cluster_broadcast(sums);
    shares->sums = (uint64_t *)g_array_free(sums, false);
}

static uint32_t find_master(const struct run *run)
{
    g_autofree uint32_t *receivers = g_new0(uint32_t, run->rank_count);
    g_autofree uint32_t *senders = g_new0(uint32_t, run->rank_count);
    FOR_EACH_ROW (const struct traffic, traffic, run->traffic) {
        receivers[traffic->sender] += traffic->sender != traffic->receiver;
        senders[traffic->receiver] += traffic->sender != traffic->receiver;
    }
    g_autoptr(GArray) masters = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        if (MAX(receivers[rank], senders[rank]) + 1 == run->rank_count)
            g_array_append_val(masters, rank);
    cluster_broadcast(masters);
    return masters->len == 1 ? g_array_index(masters, uint32_t, 0) : NO_ID;
}

void shares_init(struct shares *shares, const struct stage *stage)
{
    size_t load_count = plan_load_count(stage->plan);
    *shares = (struct shares){stage, NO_ID, load_count, g_new0(struct load, load_count)};
    bool balances = false;
    FOR_EACH_IN (const struct subject, subject, stage->plan->subjects)
        balances |= subject->may_be_balanced;
    if (!balances)
        return;
    shares->master = find_master(stage->run);
    g_autoptr(GArray) censuses = g_array_new(false, true, sizeof(struct census));
    struct survey survey = {shares, .censuses = censuses};
    take_census(&survey, shares);
    take_sums(&survey, shares);
}

void shares_deinit(struct shares *shares)
{
    g_free(shares->loads);
    g_free(shares->sums);
}
