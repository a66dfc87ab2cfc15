#include "analyzer/replay/shares.h"

#include "analyzer/shuffle/cluster.h"
#include "runtime/support/lookup.h"

enum { ALL_BLOCKS = 1 << 19, LEAST_BLOCKS = 1 << 8 };

/* One way to part a load, on the locations that have any of it. */
struct parting {
    uint64_t count;
    uint64_t rhythm; /* a hash of the counts so far at each meeting */
    bool differs;    /* among the locations */
};

/* What is known of a load on some ranks. */
struct census {
    struct parting visits;
    struct parting bursts;
    struct parting visits_by_burst; /* its rhythm is that at the end of each burst */
    uint64_t rounds;
    uint32_t ranks; /* these two: that have any */
    uint32_t locations;
    uint32_t team_threads; /* of the program */
    bool is_on_master;
    bool is_on_gpu;
};

/* A load on one location. */
struct counter {
    struct census census;
    bool is_in_visit;
    bool is_in_burst;
    uint64_t met_visits; /* its count at the last meeting */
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

static void parting_join(struct parting *all, const struct parting *part, bool is_first)
{
    all->differs |=
        part->differs || (!is_first && (all->count != part->count || all->rhythm != part->rhythm));
    *all = (struct parting){part->count, part->rhythm, all->differs};
}

static void census_join(struct census *all, const struct census *part)
{
    if (part->locations) {
        parting_join(&all->visits, &part->visits, !all->locations);
        parting_join(&all->bursts, &part->bursts, !all->locations);
        parting_join(&all->visits_by_burst, &part->visits_by_burst, !all->locations);
    }
    all->rounds = MAX(all->rounds, part->rounds);
    all->ranks += part->ranks;
    all->locations += part->locations;
    all->team_threads += part->team_threads;
    all->is_on_gpu |= part->is_on_gpu;
    all->is_on_master |= part->is_on_master;
}

static void count_stretch(struct counter *counter, const struct walk *walk)
{
    counter->census.visits.count += walk_ends_visit(walk);
    counter->is_in_visit = !walk_ends_visit(walk) && (counter->is_in_visit || walk->ns);
    counter->is_in_burst |= walk->ns > 0;
}

static void count_burst(struct counter *counter)
{
    struct census *census = &counter->census;
    if (!counter->is_in_burst)
        return;
    counter->is_in_burst = false;
    census->bursts.count++;
    census->visits_by_burst.rhythm = mix_key(census->visits_by_burst.rhythm, census->visits.count);
}

static void count_meeting(struct counter *counter)
{
    struct census *census = &counter->census;
    census->visits.count += counter->is_in_visit;
    counter->is_in_visit = false;
    count_burst(counter);
    if (census->visits.count == counter->met_visits)
        return;
    counter->met_visits = census->visits.count;
    census->visits.rhythm = mix_key(census->visits.rhythm, census->visits.count);
    census->bursts.rhythm = mix_key(census->bursts.rhythm, census->bursts.count);
}

static void count_location(const struct shares *shares, struct walk *walk, uint32_t index,
                           struct census *censuses)
{
    g_autofree struct counter *all = g_new0(struct counter, shares->load_count);
    g_autofree struct counter **bursting = g_new(struct counter *, shares->load_count + 1);
    size_t burst_count = 0;
    uint64_t rounds = 0;
    bool is_in_team = false;
    walk_start(walk, index);
    for (enum step step; (step = walk_next(walk)) != STEP_NONE;) {
        while (burst_count && (step != STEP_STRETCH || walk_is_in_call(walk)))
            count_burst(bursting[--burst_count]);
        if (step == STEP_STRETCH && walk->role->has_work) {
            struct counter *counter = &all[load_of(walk->role)];
            if (!counter->is_in_burst && walk->ns > 0)
                bursting[burst_count++] = counter;
            count_stretch(counter, walk);
        } else if (step != STEP_STRETCH) {
            rounds += step == STEP_RANKS_MEET;
            is_in_team |= step == STEP_TEAM_MEETS;
            for (size_t load = 0; load < shares->load_count; load++)
                if (meeting_parts(step, load))
                    count_meeting(&all[load]);
        }
    }
    const struct location *location = trace_location(shares->stage->run->trace, index);
    uint32_t program = run_rank(shares->stage->run, location->rank)->program;
    for (size_t load = 0; load < shares->load_count; load++) {
        struct census *census = &all[load].census;
        count_meeting(&all[load]);
        census->rounds = rounds;
        census->locations = census->visits.count > 0;
        census->team_threads = is_in_team;
        census->is_on_gpu = census->locations && location->is_stream;
        census->is_on_master = census->locations && location->rank == shares->master;
        if (subject_of(shares, load)->program == program && shares_load(location, load))
            census_join(&censuses[load], census);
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
    if (census->is_on_gpu)
        return census->locations == census->ranks && !census->visits.differs
                   ? (struct load){BY_VISIT, census->ranks, false, census->visits.count,
                                   .is_on_gpu = true}
                   : (struct load){BY_RANK, census->ranks, false, 1, .is_on_gpu = true};
    uint32_t ranks = programs_get(&run->programs, subject->program)->ranks->len;
    bool spares_master = shares->master != NO_ID && !census->is_on_master && ranks > 2 &&
                         census->ranks + 1 == ranks &&
                         run_rank(run, shares->master)->program == subject->program;
    uint32_t members = load_is_in_team(load) ? census->team_threads : ranks - spares_master;
    bool has_visits = census->locations == members && !census->visits.differs;
    bool has_bursts =
        census->locations == members && !census->bursts.differs && !load_is_in_team(load);
    if (has_visits && !(has_bursts && census->visits_by_burst.differs))
        return (struct load){BY_VISIT, members, spares_master, census->visits.count};
    if (has_bursts)
        return (struct load){BY_BURST, members, spares_master, census->bursts.count};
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
    for (size_t load = 0; load < shares->load_count; load++) {
        shares->loads[load] = choose_portions(shares, load, &all[load]);
        if (shares->loads[load].portioning == BY_BURST)
            g_array_append_val(shares->burst_loads, load);
    }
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
        if (walk_is_in_call(walk)) {
            FOR_EACH_IN (const size_t, load, shares->burst_loads)
                if (all[*load].is_open)
                    end_portion(&shares->loads[*load], &all[*load], call_sums, call_ns);
            call_ns += walk->ns;
        }
        if (!walk->role->has_work)
            continue;
        const struct load *load = &shares->loads[load_of(walk->role)];
        struct progress *progress = &all[load_of(walk->role)];
        if (load->portioning == NOT_BALANCED || !shares_load(location, load_of(walk->role)))
            continue;
        sums[block_of(load, progress->portion)] += walk_kept_ns(walk);
        if (load->portioning != BY_ROUND && !progress->is_open)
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
    *shares = (struct shares){stage, NO_ID, load_count, g_new0(struct load, load_count),
                              g_array_new(false, false, sizeof(size_t))};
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
    g_array_unref(shares->burst_loads);
    g_free(shares->sums);
}
