#include "analyzer/steps/shapes.h"

#include <math.h>
#include <stdlib.h>

enum {
    BURST_FACTOR = 10,
    NEIGHBOURHOOD = 64,
    LEAST_REPEATS = 3,
    PERIODS_TRIED = 64,
    MOST_UNLIKE = 8, /* the spikes of one period */
    LEAST_SPELL = 3,
    LEAST_LASTING = 16,
    MOST_OUTLIERS = 3,
    MOST_DISCORDS = 2, /* of the 28 pairs of a trend's parts */
};

static const double SPIKE_DEVIATIONS = 9; /* median ones; that is 6 standard ones */
static const double SPIKE_RISE = 0.25;
static const double STEADY_SHARE = 0.8; /* of a shape's values must show it */
static const double SLOW_FACTOR = 2;
static const double LASTING_FACTOR = 1.5;
static const double LEAST_RISE = 0.15;
static const double ABOVE_NOISE = 3;
/* Of the series' sum. */
static const double LEAST_PERIODIC = 0.01;
static const double LEAST_OUTLIER = 0.01;
static const double LEAST_SPELL_EXCESS = 0.05;

struct search {
    double *values; /* a shape that is found is taken out */
    size_t first;   /* after the warm-up */
    size_t count;
    double sum;
    double *usual;  /* by value: the median of its neighbourhood */
    double *spikes; /* by value: how far it is above that, if that is no noise; else 0 */
    GArray *shapes;
};

static int compare_doubles(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double median_of(const double *values, size_t count)
{
    if (!count)
        return 0;
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static double sum_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += values[index];
    return sum;
}

static bool has_bursts(const double *values, size_t count, struct rhythm rhythm)
{
    size_t turns = 0;
    size_t bursts = 0;
    for (size_t index = rhythm.first; index + rhythm.period <= count; index += rhythm.period) {
        turns++;
        bursts += values[index] > BURST_FACTOR * sum_of(values + index + 1, rhythm.period - 1) /
                                      sqrt(rhythm.period - 1);
    }
    return turns >= LEAST_REPEATS && (double)bursts >= STEADY_SHARE * (double)turns;
}

struct rhythm find_bursts(const double *values, size_t count, uint32_t longest_period)
{
    for (uint32_t period = longest_period; period > 1; period--)
        for (uint32_t first = 0; first < period; first++)
            if (has_bursts(values, count, (struct rhythm){period, first}))
                return (struct rhythm){period, first};
    return (struct rhythm){0};
}

static void add_shape(struct search *search, struct shape shape)
{
    g_array_append_val(search->shapes, shape);
}

static void find_warm_up(struct search *search)
{
    size_t most = MAX(search->count / 10, 1);
    double usual = median_of(search->values + most, MIN(search->count - most, 2 * most + 8));
    size_t end = 0;
    while (end <= most && search->values[end] > SLOW_FACTOR * usual)
        end++;
    if (!end || end > most)
        return;
    double sum = sum_of(search->values, end);
    add_shape(search, (struct shape){SHAPE_WARM_UP, 0, end, 1, sum / (double)end, usual,
                                     sum - usual * (double)end});
    search->first = end;
}

static void find_spikes(struct search *search)
{
    size_t count = search->count - search->first;
    size_t pieces = MAX(count / NEIGHBOURHOOD, MIN(count / 16, 4));
    pieces = MAX(pieces, 1);
    for (size_t piece = 0; piece < pieces; piece++) {
        size_t first = search->first + piece * count / pieces;
        size_t end = search->first + (piece + 1) * count / pieces;
        /* The lower half, since every second value may be high. */
        g_autofree double *sorted =
            g_memdup2(search->values + first, (end - first) * sizeof *sorted);
        qsort(sorted, end - first, sizeof *sorted, compare_doubles);
        double usual = sorted[(end - first - 1) * 2 / 5];
        double deviation = usual - sorted[(end - first - 1) / 6];
        for (size_t index = first; index < end; index++) {
            double excess = search->values[index] - usual;
            search->usual[index] = usual;
            search->spikes[index] =
                excess > MAX(SPIKE_DEVIATIONS * deviation, SPIKE_RISE * usual) ? excess : 0;
        }
    }
}

/* The places of the largest spikes, in order. */
static GArray *list_largest(const struct search *search, size_t most)
{
    g_autofree double *sorted = g_memdup2(search->spikes, search->count * sizeof *sorted);
    qsort(sorted, search->count, sizeof *sorted, compare_doubles);
    double least = sorted[search->count - MIN(most, search->count)];
    GArray *places = g_array_new(false, false, sizeof(size_t));
    for (size_t index = 0; index < search->count && places->len < most; index++)
        if (search->spikes[index] > 0 && search->spikes[index] >= least)
            g_array_append_val(places, index);
    return places;
}

/* Its excess is 0 unless it holds, and the values beside its own are quiet. */
static struct shape try_period(const struct search *search, size_t place, size_t period)
{
    struct shape shape = {SHAPE_PERIODIC, search->first + (place - search->first) % period,
                          .period = period};
    size_t repeats = 0;
    size_t hits = 0;
    size_t beside = 0;
    for (size_t index = shape.first; index < search->count; index += period) {
        repeats++;
        if (search->spikes[index] <= search->spikes[place] / MOST_UNLIKE)
            continue;
        shape.first = hits++ ? shape.first : index;
        shape.end = index + 1;
        shape.level += search->values[index];
        shape.usual += search->usual[index];
        beside += index + period / 2 < search->count && search->spikes[index + period / 2] > 0;
    }
    /* The first turn may be left out, or be the warm-up. */
    if (hits < LEAST_REPEATS || (double)hits < STEADY_SHARE * (double)(repeats - 1) ||
        2 * beside > hits)
        return (struct shape){0};
    shape.excess = shape.level - shape.usual;
    shape.level /= (double)hits;
    shape.usual /= (double)hits;
    return shape;
}

static bool is_alike_throughout(const struct search *search, const struct shape *shape)
{
    size_t repeats = 0;
    size_t alike = 0;
    for (size_t index = shape->first; index < shape->end; index += shape->period) {
        repeats++;
        alike += search->spikes[index] > (shape->level - shape->usual) / 3;
    }
    return alike >= LEAST_REPEATS && (double)alike >= STEADY_SHARE * (double)repeats;
}

/* Among many spikes of one size, a few are evenly spaced by chance. */
static bool is_no_chance(const struct search *search, const struct shape *shape)
{
    static const double MOST_CHANCE = 0.001;
    double own = 0;
    double others = 0;
    for (size_t index = 0; index < search->count; index++)
        if (search->spikes[index] > (shape->level - shape->usual) / 3)
            *((index + shape->period - shape->first % shape->period) % shape->period ? &others
                                                                                     : &own) += 1;
    return others * others * pow(others / (double)search->count, own - 2) < MOST_CHANCE;
}

static bool find_periodic(struct search *search)
{
    g_autoptr(GArray) places = list_largest(search, PERIODS_TRIED);
    const size_t *all = (const size_t *)places->data;
    struct shape best = {0};
    for (size_t first = 0; first < places->len; first++)
        for (size_t second = first + 1; second < MIN(first + 4, places->len); second++) {
            size_t distance = all[second] - all[first];
            /* Among many alike, the largest lie several periods apart. */
            for (size_t period = 2; period <= distance; period++) {
                struct shape found =
                    distance % period ? (struct shape){0} : try_period(search, all[first], period);
                if (found.excess > best.excess && is_alike_throughout(search, &found))
                    best = found;
            }
        }
    if (!best.period || best.excess < LEAST_PERIODIC * search->sum || !is_no_chance(search, &best))
        return false;
    add_shape(search, best);
    /* A delay may reach the last rank only in the next step. */
    for (size_t index = best.first; index < best.end; index += best.period)
        for (size_t own = index; own < MIN(index + 2, search->count); own++)
            if (search->spikes[own] > 0) {
                search->values[own] = search->usual[own];
                search->spikes[own] = 0;
            }
    return true;
}

static bool find_trend(struct search *search)
{
    size_t count = search->count - search->first;
    if (count < (size_t)2 * TREND_PARTS)
        return false;
    double levels[TREND_PARTS];
    for (size_t part = 0; part < TREND_PARTS; part++)
        levels[part] = median_of(search->values + search->first + part * count / TREND_PARTS,
                                 (part + 1) * count / TREND_PARTS - part * count / TREND_PARTS);
    double rise = levels[TREND_PARTS - 1] - levels[0];
    int discords = 0;
    int rises = 0;
    for (int part = 1; part < TREND_PARTS; part++) {
        for (int earlier = 0; earlier < part; earlier++)
            discords += levels[part] < levels[earlier];
        rises += levels[part] - levels[part - 1] > rise / (4 * TREND_PARTS);
        discords += levels[part] - levels[part - 1] > 0.6 * rise ? MOST_DISCORDS + 1 : 0;
    }
    if (rise < LEAST_RISE * levels[0] || discords > MOST_DISCORDS || rises < TREND_PARTS / 2)
        return false;
    add_shape(search, (struct shape){SHAPE_TREND, search->first, search->count, 1,
                                     levels[TREND_PARTS - 1], levels[0],
                                     (sum_of(levels, TREND_PARTS) / TREND_PARTS - levels[0]) *
                                         (double)count});
    return true;
}

/* The range with the greatest sum of each value, up to `most`, less `least`. */
static double find_highest(const double *values, size_t count, double least, double most,
                           size_t *first, size_t *end)
{
    double best = 0;
    double sum = 0;
    *first = *end = 0;
    for (size_t index = 0, start = 0; index < count; index++) {
        start = sum > 0 ? start : index;
        sum = MAX(sum, 0) + MIN(values[index], most) - least;
        if (sum > best) {
            best = sum;
            *first = start;
            *end = index + 1;
        }
    }
    return best;
}

static double median_outside(const double *values, size_t count, size_t first, size_t end)
{
    g_autofree double *others = g_memdup2(values, count * sizeof *values);
    memmove(others + first, others + end, (count - end) * sizeof *others);
    return median_of(others, count - (end - first));
}

/* A milder one must last to the end, and for long. */
static bool find_spell(struct search *search, double factor)
{
    double *values = search->values + search->first;
    size_t count = search->count - search->first;
    g_autofree double *sorted = g_memdup2(values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    double low = sorted[count / 8];
    size_t first;
    size_t end;
    find_highest(values, count, factor * low, (2 * factor - 1) * low, &first, &end);
    size_t length = end - first;
    double usual = median_outside(values, count, first, end);
    size_t slow = 0;
    for (size_t index = first; index < end; index++)
        slow += values[index] >= factor * usual;
    double sum = sum_of(values + first, length);
    struct shape spell = {SHAPE_SPELL,
                          search->first + first,
                          search->first + end,
                          1,
                          sum / (double)MAX(length, 1),
                          usual,
                          sum - usual * (double)length};
    if (length < LEAST_SPELL || length + LEAST_SPELL > count ||
        (double)slow < STEADY_SHARE * (double)length ||
        spell.excess < LEAST_SPELL_EXCESS * search->sum)
        return false;
    if (factor < SLOW_FACTOR &&
        (end + LEAST_SPELL < count || length < MAX(LEAST_LASTING, count / 4)))
        return false;
    add_shape(search, spell);
    for (size_t index = first; index < end; index++)
        values[index] = usual;
    find_spikes(search);
    return true;
}

/* One delay may show in two steps. */
static struct shape take_largest_spike(struct search *search)
{
    size_t peak = 0;
    for (size_t index = 0; index < search->count; index++)
        peak = search->spikes[index] > search->spikes[peak] ? index : peak;
    double least = search->spikes[peak] / 4;
    struct shape spike = {SHAPE_OUTLIER, peak, peak + 1, 1, .usual = search->usual[peak]};
    while (least > 0 && spike.first > 0 && search->spikes[spike.first - 1] > least)
        spike.first--;
    while (least > 0 && spike.end < search->count && search->spikes[spike.end] > least)
        spike.end++;
    for (size_t index = spike.first; index < spike.end; index++) {
        spike.excess += search->spikes[index];
        search->spikes[index] = 0;
    }
    spike.level = spike.usual + spike.excess / (double)(spike.end - spike.first);
    return spike;
}

/* An outlier stands well above the spikes that come again and again. */
static void find_outliers(struct search *search, double least)
{
    struct shape spikes[MOST_OUTLIERS + 1];
    for (size_t index = 0; index <= MOST_OUTLIERS; index++)
        spikes[index] = take_largest_spike(search);
    least = MAX(least, LEAST_OUTLIER * search->sum);
    least = MAX(least, ABOVE_NOISE * spikes[MOST_OUTLIERS].excess);
    for (size_t index = 0; index < MOST_OUTLIERS; index++)
        if (spikes[index].excess >= least &&
            spikes[index].level >= SLOW_FACTOR * spikes[index].usual)
            add_shape(search, spikes[index]);
}

GArray *find_shapes(const double *values, size_t count, bool may_warm_up, double least_outlier)
{
    enum { LEAST_COUNT = 8, MOST_PERIODIC = 2 };
    GArray *shapes = LIST_OF(shape);
    double sum = sum_of(values, count);
    if (count < LEAST_COUNT || !(sum > 0))
        return shapes;
    g_autofree double *own = g_memdup2(values, count * sizeof *values);
    g_autofree double *usual = g_new0(double, count);
    g_autofree double *spikes = g_new0(double, count);
    struct search search = {own, 0, count, sum, usual, spikes, shapes};
    if (may_warm_up)
        find_warm_up(&search);
    search.sum = sum_of(values + search.first, count - search.first);
    if (!(search.sum > 0))
        return shapes;
    find_spikes(&search);
    for (int found = 0; found < MOST_PERIODIC && find_periodic(&search);)
        found++;
    if (!find_trend(&search) && !find_spell(&search, SLOW_FACTOR))
        find_spell(&search, LASTING_FACTOR);
    find_outliers(&search, least_outlier);
    return shapes;
}

bool find_concentration(const double *losses, size_t count, size_t *first, size_t *end)
{
    static const double LEAST_HELD = 0.6;
    static const double MOST_COVERED = 0.75;
    double sum = sum_of(losses, count);
    if (!(sum > 0))
        return false;
    /* First above the mean, then above the middle of the levels within and outside. */
    double least = sum / (double)count;
    double inside = 0;
    double outside = 0;
    for (int round = 0; round < 2; round++) {
        find_highest(losses, count, least, INFINITY, first, end);
        if (*first == *end)
            return false;
        inside = sum_of(losses + *first, *end - *first) / (double)(*end - *first);
        outside = MAX(median_outside(losses, count, *first, *end), 0);
        least = (inside + outside) / 2;
    }
    double length = (double)(*end - *first);
    return length <= MOST_COVERED * (double)count &&
           (inside - outside) * length >= LEAST_HELD * sum &&
           median_of(losses + *first, *end - *first) >= least;
}
