#include "analyzer/steps/main_loop.h"

#include "analyzer/shuffle/cluster.h"
#include "analyzer/steps/entries.h"
#include "analyzer/steps/shapes.h"

enum {
    MOST_CALLS_A_TURN = 8, /* of one function; what comes more seldom is not of every turn */
    MOST_MESSAGES_A_TURN = 32,
    SPARE_ENTRIES = 2, /* a path may also be entered before the loop, or skip its first turn */
    GAPS_LOOKED_AT = 2048,
};

/*
 * In the order in which they are tried. Commands that are read one by one have the main loop in one
 * of their gaps. A short test is mostly start-up, or output, whose writes are the last resort.
 */
static const struct demand {
    double least_span;  /* of the run */
    double longest_gap; /* of that span */
    bool takes_io;
} demands[] = {{0.5, 0.5}, {0.05, 0.5}, {0.5, 1}, {0.005, 0.5}, {0.5, 1, true}};

struct chooser {
    const struct run *run;
    const GArray *census;
    struct demand demand;
};

static const struct region *region_of(const struct chooser *chooser, const struct path_count *path)
{
    return chooser->run->tree.regions->pdata[path->region];
}

static bool is_seen_by_calls(const struct region *region)
{
    return region->type == TYPE_MPI || region->type == TYPE_IO || region->type == TYPE_GPU ||
           region->traits & TRAIT_CALLER;
}

static double span_of(const struct path_count *path)
{
    return (double)(path->last_entry - path->first_entry) * (double)path->most /
           (double)MAX(path->most - 1, 1);
}

/* A job that was stopped has some ranks a step ahead of others. */
static bool is_even(const struct run *run, const struct path_count *path)
{
    bool is_whole = run->is_complete && !run->is_trace_cut && !run->is_windowed;
    return path->ranks == run_recorded_ranks(run) &&
           path->most - path->fewest <= (is_whole ? 0 : SPARE_ENTRIES + path->most / 50);
}

static bool is_candidate(const struct chooser *chooser, const struct path_count *path)
{
    struct time_span run = rank_parallel_span(run_rank(chooser->run, path->rank));
    const struct region *region = region_of(chooser, path);
    bool comes_in_bursts = region->traits & TRAIT_POLL ||
                           (region->type == TYPE_GPU && region->gpu_role != GPU_SYNCHRONISES);
    return path->fewest >= LEAST_STEPS && !comes_in_bursts &&
           span_of(path) >= chooser->demand.least_span * (double)(run.until - run.from) &&
           (double)path->longest_gap <= chooser->demand.longest_gap * span_of(path) &&
           is_even(chooser->run, path);
}

static const struct path_count *find_named(const struct chooser *chooser)
{
    const struct path_count *best = NULL;
    FOR_EACH_IN (const struct path_count, path, chooser->census) {
        const struct region *region = region_of(chooser, path);
        if (region->traits & TRAIT_STEP && !is_seen_by_calls(region) && path->fewest > 1 &&
            2 * (double)path->ns >= span_of(path) && is_even(chooser->run, path) &&
            (!best || path->ns > best->ns))
            best = path;
    }
    return best;
}

/* Timers that stand around a few long calls are no loop: those calls hold it. */
static bool is_beside_the_work(const struct chooser *chooser, const struct path_count *candidate)
{
    double rare_ns = 0;
    FOR_EACH_IN (const struct path_count, path, chooser->census)
        if (path->parent_key == candidate->parent_key && path->most < LEAST_STEPS &&
            !path->has_io && path->last_entry > candidate->first_entry &&
            path->first_entry < candidate->last_entry)
            rare_ns += (double)path->ns;
    return rare_ns > span_of(candidate) / 2;
}

/* The outermost; of two loops that follow each other, the last. */
static bool is_better_level(const struct path_count *path, const struct path_count *other)
{
    bool is_apart = path->first_entry > other->last_entry || other->first_entry > path->last_entry;
    return is_apart                      ? path->last_entry > other->last_entry
           : path->depth != other->depth ? path->depth < other->depth
                                         : path->ns > other->ns;
}

static GPtrArray *find_level(const struct chooser *chooser)
{
    const struct path_count *best = NULL;
    FOR_EACH_IN (const struct path_count, path, chooser->census)
        if (is_candidate(chooser, path) && (!best || is_better_level(path, best)) &&
            (chooser->demand.takes_io || region_of(chooser, path)->type != TYPE_IO) &&
            !is_beside_the_work(chooser, path))
            best = path;
    /* A path that start-up also enters spans more than the loop does. */
    struct chooser lenient = {chooser->run, chooser->census, {chooser->demand.least_span / 4, 1}};
    GPtrArray *siblings = g_ptr_array_new();
    FOR_EACH_IN (const struct path_count, path, chooser->census)
        if (best && path->parent_key == best->parent_key && is_candidate(&lenient, path) &&
            path->first_entry <= best->last_entry && path->last_entry >= best->first_entry)
            g_ptr_array_add(siblings, (void *)path);
    return siblings;
}

static bool is_seldom_output(const struct path_count *path, const struct path_count *other)
{
    return path->has_io && 2 * path->most <= other->most + SPARE_ENTRIES;
}

/* Without hooks a path's time says little, since it holds the work up to the next call. */
static bool is_weightier(const struct chooser *chooser, const struct path_count *path,
                         const struct path_count *other)
{
    if (is_seldom_output(path, other) || is_seldom_output(other, path))
        return path->most > other->most;
    bool is_by_calls = is_seen_by_calls(region_of(chooser, path));
    if (is_by_calls != is_seen_by_calls(region_of(chooser, other)))
        return !is_by_calls;
    return is_by_calls && path->most != other->most ? path->most > other->most
                                                    : path->ns > other->ns;
}

/* How many of the siblings are entered as often as this one. */
static unsigned votes_for(const GPtrArray *siblings, const struct path_count *path)
{
    unsigned votes = 0;
    FOR_EACH (const struct path_count, other, siblings)
        votes += llabs((int64_t)(other->fewest - path->fewest)) <= SPARE_ENTRIES;
    return votes;
}

/*
 * Whether `often` is entered a few times in each turn, as the stages of one step are. Output, and a
 * check that stands alone, may as well come in every few turns.
 */
static bool is_within_turns(const GPtrArray *siblings, const struct path_count *often,
                            const struct path_count *turn)
{
    uint64_t times = (often->fewest + turn->fewest / 2) / turn->fewest;
    return !turn->has_io && times > 1 && times <= MOST_CALLS_A_TURN &&
           llabs((int64_t)(often->fewest - times * turn->fewest)) <=
               (int64_t)(times * SPARE_ENTRIES) &&
           votes_for(siblings, turn) > MAX(votes_for(siblings, often) - 1, 1);
}

/*
 * Whether `inner` is called in a loop within each of `outer`'s turns, as a solver's iterations are.
 * What a loop does only every so often seldom comes first, or is several calls with real work.
 */
static bool is_nested(const GPtrArray *siblings, const struct path_count *inner,
                      const struct path_count *outer)
{
    static const double LEAST_OUTER_SHARE = 0.05;
    double outer_ns = 0;
    FOR_EACH (const struct path_count, other, siblings)
        outer_ns += other->fewest == outer->fewest && !other->has_io ? (double)other->ns : 0;
    return !outer->has_io && 2 * outer->most <= inner->fewest &&
           outer->first_entry < inner->first_entry && outer->last_entry < inner->last_entry &&
           votes_for(siblings, outer) > 1 && outer_ns >= LEAST_OUTER_SHARE * span_of(outer);
}

static int count_equals(const GPtrArray *siblings, const struct path_count *path)
{
    int count = 0;
    FOR_EACH (const struct path_count, other, siblings)
        count += other->fewest == path->fewest;
    return count;
}

/*
 * Start-up may enter a path too, so of two counts the lower is likelier. But a turn may skip a
 * call, as the first may a reduction.
 */
static const struct path_count *choose_count(const struct chooser *chooser,
                                             const GPtrArray *siblings,
                                             const struct path_count *turn)
{
    bool is_call = is_seen_by_calls(region_of(chooser, turn));
    const struct path_count *best = turn;
    FOR_EACH (const struct path_count, path, siblings) {
        int lead = count_equals(siblings, path) - count_equals(siblings, best);
        bool is_lower = path->fewest < best->fewest && !is_seen_by_calls(region_of(chooser, path));
        if (llabs((int64_t)(path->fewest - turn->fewest)) <= SPARE_ENTRIES &&
            (is_call ? lead > 0 : is_lower && lead >= 0))
            best = path;
    }
    return best;
}

/* The first in its turn of those that are entered once a turn. */
static const struct path_count *choose_marker(const struct chooser *chooser,
                                              const GPtrArray *siblings)
{
    const struct path_count *heart = siblings->pdata[0];
    FOR_EACH (const struct path_count, path, siblings)
        heart = is_weightier(chooser, path, heart) ? path : heart;
    const struct path_count *turn = heart;
    FOR_EACH (const struct path_count, path, siblings)
        if ((is_within_turns(siblings, heart, path) || is_nested(siblings, heart, path)) &&
            (path->fewest + SPARE_ENTRIES < turn->fewest ||
             (path->fewest <= turn->fewest + SPARE_ENTRIES && path->ns > turn->ns)))
            turn = path;
    turn = choose_count(chooser, siblings, turn);
    const struct path_count *marker = turn;
    FOR_EACH (const struct path_count, path, siblings)
        if (path->most == turn->most && path->first_entry < marker->first_entry &&
            path->last_entry < turn->last_entry)
            marker = path;
    return marker;
}

/* The work before each of the marker's first entries. */
static GArray *read_gaps(const struct pass_input *input, const uint64_t *keys,
                         const struct path_count *marker)
{
    GArray *gaps = g_array_new(false, false, sizeof(double));
    struct entry_walk walk;
    entry_walk_init(&walk, input->run, input->graph, marker->rank);
    for (double ns = 0; gaps->len < GAPS_LOOKED_AT && entry_walk_next(&walk);) {
        for (const struct node *node = walk.current; node != walk.kept; node = node->parent)
            if (keys[node->id] == marker->key) {
                g_array_append_val(gaps, ns);
                ns = 0;
            }
        ns += node_is_call(walk.node) ? 0 : (double)(walk.stretch.end - walk.stretch.start);
    }
    entry_walk_deinit(&walk);
    return gaps;
}

/* Calls with next to no work between them, as to each neighbour, are of one turn. */
static void join_bursts(struct main_loop *loop, const struct pass_input *input,
                        const uint64_t *keys, const struct path_count *marker)
{
    g_autoptr(GArray) found = LIST_OF(rhythm);
    if (cluster_owner(marker->rank, input->run->trace->rank_count) == cluster_self()) {
        g_autoptr(GArray) gaps = read_gaps(input, keys, marker);
        struct rhythm rhythm =
            find_bursts((const double *)gaps->data, gaps->len, MOST_MESSAGES_A_TURN);
        g_array_append_val(found, rhythm);
    }
    cluster_share(found);
    struct rhythm rhythm = g_array_index(found, struct rhythm, 0);
    if (rhythm.period && (marker->fewest - rhythm.first) / rhythm.period >= LEAST_STEPS) {
        loop->period = rhythm.period;
        loop->skipped = rhythm.first;
        loop->step_count = (marker->fewest - rhythm.first) / rhythm.period;
    }
}

struct main_loop main_loop_find(const struct pass_input *input, const uint64_t *keys,
                                GHashTable *members)
{
    g_autoptr(GArray) census = census_take(input, keys);
    struct chooser chooser = {input->run, census};
    const struct path_count *marker = find_named(&chooser);
    for (size_t index = 0; !marker && index < G_N_ELEMENTS(demands); index++) {
        chooser.demand = demands[index];
        g_autoptr(GPtrArray) siblings = find_level(&chooser);
        marker = siblings->len ? choose_marker(&chooser, siblings) : NULL;
    }
    if (!marker)
        return (struct main_loop){0};
    struct main_loop loop = {marker->fewest, marker->key, marker->region, .period = 1,
                             .begins_early = is_seen_by_calls(region_of(&chooser, marker))};
    if (loop.begins_early)
        join_bursts(&loop, input, keys, marker);
    /* Without hooks `main` stands beside the program's own regions, and holds what follows them. */
    FOR_EACH_IN (const struct path_count, path, census)
        if (path->parent_key == marker->parent_key && path->most > 1 &&
            (loop.begins_early || !(region_of(&chooser, path)->traits & TRAIT_CALLER) ||
             path->fewest + SPARE_ENTRIES >= loop.step_count) &&
            path->first_entry <= marker->last_entry && path->last_entry >= marker->first_entry)
            g_hash_table_insert(members, GSIZE_TO_POINTER(path->key),
                                GUINT_TO_POINTER(path->fewest + SPARE_ENTRIES >= loop.step_count
                                                     ? IN_EVERY_TURN
                                                     : IN_SOME_TURNS));
    return loop;
}
