#include "analyzer/match/alignment.h"

#include <math.h>

#include "analyzer/shuffle/cluster.h"
#include "analyzer/shuffle/workers.h"

enum { PERIODS = 16, SEARCH_ROUNDS = 80, LEAST_TIES = 3 };

static const double MOST_DRIFT = 0.01;
static const double NARROW_NS = 50e3; /* within such bounds the middle is the best guess */

/*
 * Bounds on what must be added to the second clock to match the first: the tightest of each period.
 */
struct pair {
    uint32_t first;
    uint32_t second;
    struct bound {
        double time;
        double ns;
    } lower[PERIODS], upper[PERIODS];
    uint64_t ties;
    double least_tie;
    double most_tie;
};

struct line {
    double offset_ns;
    double drift;
};

struct alignment *alignment_create(const struct trace *trace, struct clocks *clocks)
{
    struct alignment *alignment = g_new(struct alignment, 1);
    double span_ns = (double)(trace->end_ticks - trace->origin_ticks) * trace->ns_per_tick;
    *alignment = (struct alignment){clocks, MAX(span_ns, 1), g_new(struct lookup, workers_count())};
    for (unsigned worker = 0; worker < workers_count(); worker++)
        lookup_init(&alignment->pairs[worker], g_free);
    return alignment;
}

void alignment_destroy(struct alignment *alignment)
{
    for (unsigned worker = 0; worker < workers_count(); worker++)
        lookup_deinit(&alignment->pairs[worker]);
    g_free(alignment->pairs);
    g_free(alignment);
}

static struct pair *pair_in(struct lookup *pairs, uint32_t one, uint32_t other)
{
    uint64_t key = pair_key(MIN(one, other), MAX(one, other));
    struct pair *pair = lookup_get(pairs, key);
    if (pair)
        return pair;
    pair = g_new0(struct pair, 1);
    *pair = (struct pair){MIN(one, other), MAX(one, other), .least_tie = INFINITY,
                          .most_tie = -INFINITY};
    for (int period = 0; period < PERIODS; period++) {
        pair->lower[period].ns = -INFINITY;
        pair->upper[period].ns = INFINITY;
    }
    return lookup_set(pairs, key, pair);
}

/* `sign` is 1 for a lower bound. A tie goes to the earlier, so the order of noting is no matter. */
static void tighten(struct bound *bound, struct bound new, int sign)
{
    if (sign * new.ns > sign * bound->ns || (new.ns == bound->ns &&new.time < bound->time))
        *bound = new;
}

void alignment_note_order(struct alignment *alignment, uint32_t early_location, int64_t early,
                          uint32_t late_location, int64_t late)
{
    const struct clocks *clocks = alignment->clocks;
    uint32_t from = clocks->of_location[early_location];
    uint32_t to = clocks->of_location[late_location];
    if (from == to)
        return;
    struct pair *pair = pair_in(&alignment->pairs[worker_index], from, to);
    double time = (double)(from < to ? late : early);
    int period = (int)CLAMP(time / alignment->span_ns * PERIODS, 0, PERIODS - 1);
    if (from < to)
        tighten(&pair->lower[period], (struct bound){time, (double)(early - late)}, 1);
    else
        tighten(&pair->upper[period], (struct bound){time, (double)(late - early)}, -1);
}

void alignment_note_tie(struct alignment *alignment, uint32_t first_location, int64_t first,
                        uint32_t second_location, int64_t second)
{
    const struct clocks *clocks = alignment->clocks;
    uint32_t one = clocks->of_location[first_location];
    uint32_t other = clocks->of_location[second_location];
    /* On one host, ranks that share a core leave a barrier in turn. */
    if (clocks->clocks[one].host == clocks->clocks[other].host)
        return;
    struct pair *pair = pair_in(&alignment->pairs[worker_index], one, other);
    double ns = (double)(one < other ? first - second : second - first);
    pair->ties++;
    pair->least_tie = MIN(pair->least_tie, ns);
    pair->most_tie = MAX(pair->most_tie, ns);
}

/* The offsets that the bounds allow at this drift. `low` exceeds `high` if they allow none. */
static double corridor(const struct pair *pair, double drift, double *low, double *high)
{
    *low = -INFINITY;
    *high = INFINITY;
    for (int period = 0; period < PERIODS; period++) {
        *low = MAX(*low, pair->lower[period].ns - drift * pair->lower[period].time);
        *high = MIN(*high, pair->upper[period].ns - drift * pair->upper[period].time);
    }
    return *high - *low;
}

/* The corridor's width is concave in the drift. */
static double widest_drift(const struct pair *pair)
{
    double least = -MOST_DRIFT;
    double most = MOST_DRIFT;
    double low, high;
    for (int round = 0; round < SEARCH_ROUNDS; round++) {
        double third = (most - least) / 3;
        if (corridor(pair, least + third, &low, &high) < corridor(pair, most - third, &low, &high))
            least += third;
        else
            most -= third;
    }
    return (least + most) / 2;
}

/*
 * Changes as little as the bounds allow, unless barriers show that the clocks differ all the same.
 */
static struct line fit(const struct pair *pair)
{
    double low, high;
    double guess = pair->ties < LEAST_TIES ? 0 : CLAMP(0, pair->least_tie, pair->most_tie);
    guess = fabs(guess) > NARROW_NS ? guess : 0;
    if (corridor(pair, 0, &low, &high) >= 0 && guess == 0 && low <= 0 && high >= 0)
        return (struct line){0, 0};
    double drift = high >= low ? 0 : widest_drift(pair);
    double width = corridor(pair, drift, &low, &high);
    return (struct line){width < NARROW_NS ? (low + high) / 2 : CLAMP(guess, low, high), drift};
}

static double uncertainty(const struct pair *pair)
{
    double low, high;
    double width = corridor(pair, 0, &low, &high);
    return width >= 0 ? width : fabs(corridor(pair, widest_drift(pair), &low, &high));
}

static void join_pairs(struct alignment *alignment, struct lookup *joined)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct pair));
    uint64_t key;
    struct pair *pair;
    for (unsigned worker = 0; worker < workers_count(); worker++)
        LOOKUP_EACH (&alignment->pairs[worker], key, pair)
            g_array_append_vals(parts, pair, 1);
    cluster_share(parts);
    FOR_EACH_IN (const struct pair, part, parts) {
        pair = pair_in(joined, part->first, part->second);
        for (int period = 0; period < PERIODS; period++) {
            tighten(&pair->lower[period], part->lower[period], 1);
            tighten(&pair->upper[period], part->upper[period], -1);
        }
        pair->ties += part->ties;
        pair->least_tie = MIN(pair->least_tie, part->least_tie);
        pair->most_tie = MAX(pair->most_tie, part->most_tie);
    }
}

struct link {
    const struct pair *pair;
    double uncertainty;
};

static int compare_links(const void *left, const void *right, void *unused)
{
    const struct link *first = left;
    const struct link *second = right;
    if (first->uncertainty != second->uncertainty)
        return COMPARE(first->uncertainty, second->uncertainty);
    return COMPARE(pair_key(first->pair->first, first->pair->second),
                   pair_key(second->pair->first, second->pair->second));
}

/* Grows a tree from this clock along the most certain pairs. */
static void spread_from(struct clocks *clocks, uint32_t clock, GSList *const *links, bool *is_set)
{
    g_autoptr(GSequence) frontier = g_sequence_new(NULL);
    while (true) {
        if (!is_set[clock])
            for (const GSList *link = links[clock]; link; link = link->next)
                g_sequence_insert_sorted(frontier, link->data, compare_links, NULL);
        is_set[clock] = true;
        if (g_sequence_is_empty(frontier))
            return;
        const struct pair *pair =
            ((struct link *)g_sequence_get(g_sequence_get_begin_iter(frontier)))->pair;
        g_sequence_remove(g_sequence_get_begin_iter(frontier));
        clock = is_set[pair->first] ? pair->second : pair->first;
        if (is_set[clock])
            continue;
        struct line line = fit(pair);
        int sign = clock == pair->second ? 1 : -1;
        const struct clock *known = &clocks->clocks[pair->first + pair->second - clock];
        clocks->clocks[clock].offset_ns = known->offset_ns + sign * line.offset_ns;
        clocks->clocks[clock].drift = known->drift + sign * line.drift;
    }
}

void alignment_apply(struct alignment *alignment)
{
    struct clocks *clocks = alignment->clocks;
    struct lookup joined;
    lookup_init(&joined, g_free);
    join_pairs(alignment, &joined);
    g_autofree struct link *all = g_new(struct link, g_hash_table_size(joined.table));
    g_autofree GSList **links = g_new0(GSList *, clocks->count);
    struct link *link = all;
    uint64_t key;
    const struct pair *pair;
    LOOKUP_EACH (&joined, key, pair) {
        *link = (struct link){pair, uncertainty(pair)};
        links[pair->first] = g_slist_prepend(links[pair->first], link);
        links[pair->second] = g_slist_prepend(links[pair->second], link++);
    }
    g_autofree bool *is_set = g_new0(bool, clocks->count);
    for (uint32_t index = 0; index < clocks->count; index++)
        if (!is_set[index])
            spread_from(clocks, index, links, is_set);
    for (uint32_t index = 0; index < clocks->count; index++) {
        const struct clock *clock = &clocks->clocks[index];
        clocks->is_shifted |= clock->offset_ns != 0 || clock->drift != 0;
        g_slist_free(links[index]);
    }

    lookup_deinit(&joined);
}
