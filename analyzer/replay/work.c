#include "analyzer/replay/work.h"

#include "analyzer/replay/shares.h"

/* The sweep holds a pack for each location. */
enum { ALL_PACKED = 1 << 21, LEAST_PACKED = 8, MOST_PACKED = 128 };

struct collection {
    struct shares shares;
    struct shuffle *packs;
    unsigned pack_length;
};

/* A load's time since the last place at which a link may begin or end. */
struct tab {
    double ns;
    double added_ns;
    bool is_open;
};

struct collector {
    const struct collection *collection;
    struct walk walk;
    uint32_t location;
    const uint64_t *own_sums;  /* by block: the location's */
    const uint64_t *rank_sums; /* those of all of the rank's */
    const uint64_t *call_sums; /* its time in calls */
    GArray *lacking_loads;       /* of size_t: those of which it somewhere has next to none */
    struct progress *progress; /* these three by load; the last is for what all scenarios save */
    double *given_ns;          /* of the portion at hand, if it is balanced */
    struct tab *tabs;
    uint32_t *open_tabs;
    unsigned open_count;
    int64_t since;     /* the tabs' start */
    int64_t pack_time; /* aligned */
    unsigned count;
    struct work works[MOST_PACKED];
};

static void hand_in_pack(struct collector *collector)
{
    if (!collector->count)
        return;
    size_t bytes = collector->count * sizeof(struct work);
    struct work_pack *pack =
        shuffle_add(collector->collection->packs, sizeof *pack + bytes,
                    (struct record_head){0, 0, FORM_WORK, 0, collector->pack_time});
    pack->location = collector->location;
    pack->count = collector->count;
    memcpy(pack->works, collector->works, bytes);
    collector->count = 0;
}

/*
 * The work is dated as early as it can be. No link to or from this location lies within it, but a
 * worker may be recorded as starting before the thread that forks it has done its last stretch.
 */
static void close_tabs(struct collector *collector, int64_t now)
{
    const struct shares *shares = &collector->collection->shares;
    const struct clocks *clocks = shares->stage->graph->clocks;
    int64_t since = collector->since;
    collector->since = MAX(since, now);
    if (!collector->open_count)
        return;
    int64_t time = clocks_aligned(clocks, collector->location, since);
    bool takes_no_time = clocks_aligned(clocks, collector->location, collector->since) == time;
    time += !takes_no_time;
    for (unsigned index = 0; index < collector->open_count; index++) {
        uint32_t load = collector->open_tabs[index];
        if (collector->count == collector->collection->pack_length ||
            time - collector->pack_time >= INT32_MAX)
            hand_in_pack(collector);
        collector->pack_time = collector->count ? collector->pack_time : time;
        collector->works[collector->count++] =
            (struct work){moment_at(time - collector->pack_time, takes_no_time), load,
                          load < shares->load_count && shares->loads[load].portioning == BY_TEAM,
                          (float)collector->tabs[load].ns, (float)collector->tabs[load].added_ns};
        collector->tabs[load] = (struct tab){0};
    }
    collector->open_count = 0;
}

static inline void add_to_tab(struct collector *collector, size_t load, double ns, double added_ns)
{
    struct tab *tab = &collector->tabs[load];
    if (ns == 0 && added_ns == 0)
        return;
    if (!tab->is_open)
        collector->open_tabs[collector->open_count++] = load;
    *tab = (struct tab){tab->ns + ns, tab->added_ns + added_ns, true};
}

static bool is_member(const struct collector *collector, size_t index)
{
    const struct shares *shares = &collector->collection->shares;
    const struct run *run = shares->stage->run;
    const struct location *location = trace_location(run->trace, collector->location);
    const struct load *load = &shares->loads[index];
    return load->portioning != NOT_BALANCED && shares_load(location, index) &&
           !(load->spares_master && location->rank == shares->master) &&
           run_rank(run, location->rank)->program ==
               g_array_index(shares->stage->plan->subjects, struct subject, index / 2).program;
}

/* Its pieces were stretched to the share of the block. This gives it the share of a portion. */
static void end_portion(struct collector *collector, size_t index)
{
    const struct shares *shares = &collector->collection->shares;
    const struct load *load = &shares->loads[index];
    uint64_t portion = collector->progress[index].portion;
    uint64_t first = portion >> load->block_bits << load->block_bits;
    uint64_t portions = MIN(UINT64_C(1) << load->block_bits, load->portions - first);
    double share_ns =
        (double)shares->sums[block_of(load, portion)] / (double)(portions * load->members);
    add_to_tab(collector, index, 0, share_ns - collector->given_ns[index]);
    collector->progress[index] = (struct progress){portion + 1};
    collector->given_ns[index] = 0;
}

/* Stretched to the share, its few crumbs would put that anywhere. */
static bool has_next_to_none(const struct collector *collector, const struct load *load, size_t block)
{
    enum { LEAST_PART = 10 };
    return load->portioning != BY_TEAM &&
           collector->own_sums[block] * LEAST_PART < collector->collection->shares.sums[block] / load->members;
}

static void add_balanced(struct collector *collector, size_t index, double ns)
{
    const struct shares *shares = &collector->collection->shares;
    const struct load *load = &shares->loads[index];
    size_t block = block_of(load, collector->progress[index].portion);
    uint64_t own_ns =
        (load->portioning == BY_TEAM ? collector->rank_sums : collector->own_sums)[block];
    double given_ns = !own_ns || has_next_to_none(collector, load, block)
                          ? ns : ns * (double)shares->sums[block] / ((double)own_ns * load->members);
    add_to_tab(collector, index, ns, given_ns - ns);
    collector->given_ns[index] += given_ns;
    collector->progress[index].is_open |= collector->walk.ns > 0;
    if (load->portioning == BY_VISIT && walk_ends_visit(&collector->walk))
        end_portion(collector, index);
}

/* A rank that lacks a load waited for it in its calls, and so gets its share before those. */
static void add_unearned(struct collector *collector, double call_ns)
{
    const struct shares *shares = &collector->collection->shares;
    FOR_EACH_IN (const size_t, index, collector->lacking_loads) {
        const struct load *load = &shares->loads[*index];
        const struct progress *progress = &collector->progress[*index];
        size_t block = block_of(load, progress->portion);
        if (!(progress->is_open || load->portioning == BY_ROUND) || !collector->call_sums[block] ||
            !has_next_to_none(collector, load, block))
            continue;
        double lacking_ns = (double)shares->sums[block] / load->members - (double)collector->own_sums[block];
        double given_ns = lacking_ns * call_ns / (double)collector->call_sums[block];
        add_to_tab(collector, *index, 0, given_ns);
        collector->given_ns[*index] += given_ns;
    }
}

static void add_stretch(struct collector *collector, const bool *memberships)
{
    const struct walk *walk = &collector->walk;
    const struct role *role = walk->role;
    if (walk_is_in_call(walk))
        add_unearned(collector, (double)walk->ns);
    if (role->may_be_linked)
        close_tabs(collector, walk->stretch.start);
    int64_t ns = walk_kept_ns(walk);
    add_to_tab(collector, collector->collection->shares.load_count, (double)(walk->ns - ns), 0);
    if (role->has_work && memberships[load_of(role)])
        add_balanced(collector, load_of(role), (double)ns);
    else if (role->has_work)
        add_to_tab(collector, load_of(role), (double)ns, 0);
    if (role->may_be_linked)
        close_tabs(collector, walk->now);
}

static bool lacks_load(const struct collector *collector, const struct load *load)
{
    for (size_t block = load->first_block; block <= block_of(load, load->portions); block++)
        if (collector->call_sums[block] && has_next_to_none(collector, load, block))
            return true;
    return false;
}

static void collect_location(struct collector *collector)
{
    const struct shares *shares = &collector->collection->shares;
    g_autofree bool *memberships = g_new(bool, shares->load_count);
    g_autofree struct progress *progress = g_new0(struct progress, shares->load_count);
    g_autofree double *given_ns = g_new0(double, shares->load_count);
    g_autoptr(GArray) lacking_loads = g_array_new(false, false, sizeof(size_t));
    for (size_t load = 0; load < shares->load_count; load++) {
        memberships[load] = is_member(collector, load);
        if (memberships[load] && lacks_load(collector, &shares->loads[load]))
            g_array_append_val(lacking_loads, load);
    }
    collector->lacking_loads = lacking_loads;
    collector->progress = progress;
    collector->given_ns = given_ns;
    collector->since = collector->walk.begin;
    walk_start(&collector->walk, collector->location);
    for (enum step step; (step = walk_next(&collector->walk)) != STEP_NONE;) {
        if (step == STEP_STRETCH) {
            add_stretch(collector, memberships);
            continue;
        }
        for (size_t load = 0; load < shares->load_count; load++)
            if (memberships[load] &&
                meeting_ends_portion(step, load, shares->loads[load].portioning, &progress[load]))
                end_portion(collector, load);
        close_tabs(collector, collector->walk.now);
    }
    hand_in_pack(collector);
}

/* NULL unless a load needs them, and the rank has several locations. */
static uint64_t *sum_rank(const struct shares *shares, uint32_t rank)
{
    const uint32_t *first = &shares->stage->run->trace->first_locations[rank];
    bool is_needed = false;
    for (size_t load = 0; load < shares->load_count; load++)
        is_needed |= shares->loads[load].portioning == BY_TEAM;
    if (!is_needed || first[1] - first[0] < 2)
        return NULL;
    uint64_t *sums = g_new0(uint64_t, shares->block_count);
    struct walk walk;
    walk_init(&walk, shares->stage, rank);
    for (uint32_t location = first[0]; location < first[1]; location++)
        shares_sum_location(shares, &walk, location, sums, NULL);
    walk_deinit(&walk);
    return sums;
}

static void collect_rank(uint32_t rank, void *data)
{
    const struct collection *collection = data;
    const struct shares *shares = &collection->shares;
    const uint32_t *first = &shares->stage->run->trace->first_locations[rank];
    g_autofree uint64_t *rank_sums = sum_rank(shares, rank);
    g_autofree struct tab *tabs = g_new0(struct tab, shares->load_count + 1);
    g_autofree uint32_t *open_tabs = g_new(uint32_t, shares->load_count + 1);
    struct collector collector = {collection, .tabs = tabs, .open_tabs = open_tabs};
    struct walk ahead;
    walk_init(&ahead, shares->stage, rank);
    walk_init(&collector.walk, shares->stage, rank);
    for (collector.location = first[0]; collector.location < first[1]; collector.location++) {
        g_autofree uint64_t *own_sums = g_new0(uint64_t, shares->block_count);
        g_autofree uint64_t *call_sums = g_new0(uint64_t, shares->block_count);
        if (own_sums)
            shares_sum_location(shares, &ahead, collector.location, own_sums, call_sums);
        collector.call_sums = call_sums;
        collector.own_sums = own_sums;
        collector.rank_sums = rank_sums ? rank_sums : own_sums;
        collect_location(&collector);
    }
    walk_deinit(&collector.walk);
    walk_deinit(&ahead);
}

struct shuffle *work_collect(const struct stage *stage)
{
    const struct trace *trace = stage->run->trace;
    struct collection collection = {
        .packs = shuffle_create(trace->rank_count),
        .pack_length = CLAMP(ALL_PACKED / trace->locations->len, LEAST_PACKED, MOST_PACKED)};
    shares_init(&collection.shares, stage);
    workers_run_ranks("Collecting work", trace->rank_count, collect_rank, &collection);
    shares_deinit(&collection.shares);
    shuffle_finish(collection.packs);
    return collection.packs;
}
