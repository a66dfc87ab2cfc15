#include "analyzer/replay/work.h"

#include "analyzer/replay/shares.h"

/* The sweep holds a pack for each location, within its share of the budget. */
enum { HELD_WORK_BYTES = 32, LEAST_PACKED = 8, MOST_PACKED = 128 };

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

/* What a location gets of a balanced load, in the block at hand. */
struct allowance {
    bool is_member;
    double stretch;    /* its own time is multiplied by this */
    double call_share; /* and it gets this part of its calls' time before them */
    double share_ns;   /* of each portion */
    double given_ns;   /* of the portion at hand */
};

struct collector {
    const struct collection *collection;
    struct walk walk;
    uint32_t location;
    int64_t lag;
    const uint64_t *own_sums;  /* by block: the location's */
    const uint64_t *rank_sums; /* those of all of the rank's */
    const uint64_t *call_sums; /* its time in calls */
    GArray *lacking_loads;     /* of size_t: those of which it somewhere has next to none */
    struct progress *progress; /* these three by load; a last tab is for what all scenarios save */
    struct allowance *allowances;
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
    int64_t time = clocks_aligned(clocks, collector->location, since + collector->lag);
    bool takes_no_time =
        clocks_aligned(clocks, collector->location, collector->since + collector->lag) == time;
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
    bool has_any = false;
    for (size_t block = load->first_block;
         load->is_on_gpu && block <= block_of(load, load->portions); block++)
        has_any |= collector->own_sums[block] > 0;
    return load->portioning != NOT_BALANCED && (load->is_on_gpu ? has_any : !location->is_stream) &&
           shares_load(location, index) &&
           !(load->spares_master && location->rank == shares->master) &&
           run_rank(run, location->rank)->program ==
               g_array_index(shares->stage->plan->subjects, struct subject, index / 2).program;
}

/*
 * Stretched to the share, a few crumbs would put that anywhere. A rank that lacks a load waited for
 * it in its calls, and so gets it before those.
 */
static bool lacks_block(const struct collector *collector, const struct load *load, size_t block)
{
    enum { LEAST_PART = 10 };
    return !load_goes_by_rank(load) &&
           collector->own_sums[block] * LEAST_PART <
               collector->collection->shares.sums[block] / load->members;
}

static void begin_block(struct collector *collector, size_t index)
{
    const struct load *load = &collector->collection->shares.loads[index];
    uint64_t first = collector->progress[index].portion;
    size_t block = block_of(load, first);
    double share_ns = (double)collector->collection->shares.sums[block] / load->members;
    double own_ns =
        (double)(load_goes_by_rank(load) ? collector->rank_sums : collector->own_sums)[block];
    bool lacks = lacks_block(collector, load, block);
    collector->allowances[index] = (struct allowance){
        .is_member = true,
        .stretch = lacks || own_ns == 0 ? 1 : share_ns / own_ns,
        .call_share = lacks ? (share_ns - own_ns) / (double)MAX(collector->call_sums[block], 1) : 0,
        .share_ns =
            share_ns / (double)CLAMP(load->portions - first, 1, UINT64_C(1) << load->block_bits),
    };
}

static inline void give(struct collector *collector, size_t index, double ns, double given_ns)
{
    add_to_tab(collector, index, ns, given_ns - ns);
    collector->allowances[index].given_ns += given_ns;
}

/* Its pieces were stretched to the share of the block. This gives it the share of a portion. */
static void end_portion(struct collector *collector, size_t index)
{
    struct allowance *allowance = &collector->allowances[index];
    struct progress *progress = &collector->progress[index];
    add_to_tab(collector, index, 0, allowance->share_ns - allowance->given_ns);
    allowance->given_ns = 0;
    *progress = (struct progress){progress->portion + 1};
    unsigned bits = collector->collection->shares.loads[index].block_bits;
    if (progress->portion >> bits << bits == progress->portion)
        begin_block(collector, index);
}

static inline void add_work(struct collector *collector, size_t index, double ns)
{
    const struct allowance *allowance = &collector->allowances[index];
    if (!allowance->is_member) {
        add_to_tab(collector, index, ns, 0);
        return;
    }
    give(collector, index, ns, ns * allowance->stretch);
    collector->progress[index].is_open |= collector->walk.ns > 0;
    if (walk_ends_visit(&collector->walk) &&
        collector->collection->shares.loads[index].portioning == BY_VISIT)
        end_portion(collector, index);
}

static inline void add_stretch(struct collector *collector)
{
    const struct shares *shares = &collector->collection->shares;
    const struct walk *walk = &collector->walk;
    bool may_be_linked = walk_may_be_linked(walk);
    if (may_be_linked) {
        FOR_EACH_IN (const size_t, index, shares->burst_loads)
            if (collector->progress[*index].is_open && walk_is_in_call(walk))
                end_portion(collector, *index);
        FOR_EACH_IN (const size_t, index, collector->lacking_loads)
            if (walk_is_in_call(walk) && (collector->progress[*index].is_open ||
                                          shares->loads[*index].portioning == BY_ROUND))
                give(collector, *index, 0,
                     (double)walk->ns * collector->allowances[*index].call_share);
        close_tabs(collector, walk->now - walk->ns);
    }
    int64_t ns = walk_kept_ns(walk);
    if (G_UNLIKELY(ns != walk->ns))
        add_to_tab(collector, shares->load_count, (double)(walk->ns - ns), 0);
    if (walk->role->has_work)
        add_work(collector, load_of(walk->role), (double)ns);
    if (may_be_linked)
        close_tabs(collector, walk->now);
}

static bool lacks_any_block(const struct collector *collector, const struct load *load)
{
    for (size_t block = load->first_block; block <= block_of(load, load->portions); block++)
        if (collector->call_sums[block] && lacks_block(collector, load, block))
            return true;
    return false;
}

static void collect_location(struct collector *collector)
{
    const struct shares *shares = &collector->collection->shares;
    g_autofree struct progress *progress = g_new0(struct progress, shares->load_count);
    g_autofree struct allowance *allowances = g_new0(struct allowance, shares->load_count);
    g_autoptr(GArray) lacking_loads = g_array_new(false, false, sizeof(size_t));
    collector->progress = progress;
    collector->allowances = allowances;
    collector->lacking_loads = lacking_loads;
    for (size_t load = 0; load < shares->load_count; load++) {
        if (!is_member(collector, load))
            continue;
        begin_block(collector, load);
        if (lacks_any_block(collector, &shares->loads[load]))
            g_array_append_val(lacking_loads, load);
    }
    collector->lag = graph_lag(shares->stage->graph, collector->location);
    collector->since = collector->walk.begin;
    walk_start(&collector->walk, collector->location);
    for (enum step step; (step = walk_next(&collector->walk)) != STEP_NONE;) {
        if (step == STEP_STRETCH) {
            add_stretch(collector);
            continue;
        }
        for (size_t load = 0; load < shares->load_count; load++)
            if (allowances[load].is_member &&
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
        is_needed |= load_goes_by_rank(&shares->loads[load]);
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
        g_autofree uint64_t *own_sums = g_new0(uint64_t, shares->block_count + 1);
        g_autofree uint64_t *call_sums = g_new0(uint64_t, shares->block_count + 1);
        if (shares->block_count)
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
        .pack_length = CLAMP(store_state_bytes() / HELD_WORK_BYTES / trace->locations->len,
                             LEAST_PACKED, MOST_PACKED)};
    shares_init(&collection.shares, stage);
    workers_run_ranks("Collecting work", trace->rank_count, collect_rank, &collection);
    shares_deinit(&collection.shares);
    shuffle_finish(collection.packs);
    return collection.packs;
}
