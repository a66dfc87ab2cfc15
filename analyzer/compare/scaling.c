#include "analyzer/compare/scaling.h"

#include <math.h>

/* A function with less of every run is pooled with the others like it. */
static const double LEAST_SHARE = 0.002;
/* The time of a small function is uncertain by so much of its run, whatever its own size. */
static const double LEAST_SCALE = 0.02;
/* By which a law may miss the largest size. */
static const double MOST_MISS = 0.2;

double scaling_ideal(const struct scaling *scaling, double seconds, double ranks)
{
    return scaling->is_weak ? seconds : seconds * scaling_size(scaling, 0)->ranks / ranks;
}

static void list_sizes(struct scaling *scaling)
{
    struct run_size *size = NULL;
    FOR_EACH (const struct digest, digest, scaling->roster->digests) {
        if (!size || size->ranks != digest->ranks) {
            g_array_append_vals(scaling->sizes, &(struct run_size){digest->ranks}, 1);
            size = &g_array_index(scaling->sizes, struct run_size, scaling->sizes->len - 1);
        }
        size->runs++;
        size->seconds += (digest->seconds - size->seconds) / size->runs;
        size->computation +=
            (digest->useful_seconds / digest->ranks - size->computation) / size->runs;
#define X(member, words) \
    size->pop.member += (digest->efficiency.member - size->pop.member) / size->runs;
        DIGEST_EFFICIENCIES(X)
#undef X
    }
    struct run_size first = *scaling_size(scaling, 0);
    FOR_EACH_IN (struct run_size, each, scaling->sizes) {
        each->efficiency = scaling_ideal(scaling, first.seconds, each->ranks) / each->seconds;
        each->speedup = each->efficiency * each->ranks / first.ranks;
        each->computation =
            isnan(each->pop.parallel + first.pop.parallel)
                ? NAN
                : scaling_ideal(scaling, first.computation, each->ranks) / each->computation;
    }
}

/*
 * A cost that sets in late, or jumps, follows no law, and its smallest values would decide the fit.
 * It is then fitted by its largest ones, and the laws are made to pass through the last size.
 */
static void fit_limit(struct limit *limit, GArray *observations, double last_seconds)
{
    struct observation last =
        g_array_index(observations, struct observation, observations->len - 1);
    limit->laws = laws_fit(observations);
    limit->is_irregular =
        fabs(limit_forecast(limit, last.ranks) - last_seconds) > MOST_MISS * last.scale;
    if (!limit->is_irregular)
        return;
    double scale = 0;
    FOR_EACH_IN (const struct observation, each, observations)
        scale = fmax(scale, each->scale);
    FOR_EACH_IN (struct observation, each, observations)
        each->scale = scale;
    g_array_unref(limit->laws);
    limit->laws = laws_fit(observations);
    FOR_EACH_IN (struct law, law, limit->laws) {
        double fitted = law_seconds(law, last.ranks);
        for (int term = 0; term < LAW_TERMS && fitted > 0; term++)
            law->factors[term] *= last_seconds / fitted;
    }
}

/* `costs` is by run. */
static void add_limit(struct scaling *scaling, const struct member *member, const double *costs)
{
    struct limit limit = {member, g_new0(double, scaling->sizes->len)};
    g_autoptr(GArray) observations = LIST_OF(observation);
    const double *cost = costs;
    for (unsigned index = 0; index < scaling->sizes->len; index++) {
        const struct run_size *size = scaling_size(scaling, index);
        for (unsigned run = 0; run < size->runs; run++)
            limit.costs[index] += cost[run] / size->runs;
        double scale = fmax(limit.costs[index], LEAST_SCALE * scaling_largest(scaling)->seconds);
        for (unsigned run = 0; run < size->runs; run++)
            g_array_append_vals(observations, &(struct observation){size->ranks, *cost++, scale},
                                1);
    }
    limit.lost_seconds = limit.costs[scaling->sizes->len - 1] -
                         scaling_ideal(scaling, limit.costs[0], scaling_largest(scaling)->ranks);
    if (scaling->predicted_ranks)
        fit_limit(&limit, observations, limit.costs[scaling->sizes->len - 1]);
    g_array_append_val(scaling->limits, limit);
}

static int compare_limits(const void *left, const void *right)
{
    const struct limit *first = left;
    const struct limit *second = right;
    return !first->member != !second->member ? COMPARE(!first->member, !second->member)
                                             : COMPARE(second->lost_seconds, first->lost_seconds);
}

static void list_limits(struct scaling *scaling)
{
    const struct roster *roster = scaling->roster;
    unsigned runs = roster->digests->len;
    g_autoptr(GPtrArray) by_run = g_ptr_array_new_with_free_func(g_free);
    g_autofree double *rest = g_new(double, runs);
    g_autofree double *costs = g_new(double, runs);
    for (unsigned run = 0; run < runs; run++) {
        g_ptr_array_add(by_run, roster_list_costs(roster, run));
        rest[run] = roster_digest(roster, run)->seconds;
    }
    for (unsigned index = 0; index < roster->members->len; index++) {
        bool matters = false;
        for (unsigned run = 0; run < runs; run++) {
            costs[run] = ((const double *)by_run->pdata[run])[index];
            matters |= costs[run] >= LEAST_SHARE * roster_digest(roster, run)->seconds;
        }
        for (unsigned run = 0; run < runs && matters; run++)
            rest[run] = fmax(rest[run] - costs[run], 0);
        if (matters)
            add_limit(scaling, roster->members->pdata[index], costs);
    }
    add_limit(scaling, NULL, rest);
    g_array_sort(scaling->limits, compare_limits);
}

struct scaling *scaling_create(const GPtrArray *digests, bool is_weak, uint32_t predicted_ranks)
{
    struct scaling *scaling = g_new(struct scaling, 1);
    *scaling = (struct scaling){roster_create(digests), is_weak, LIST_OF(run_size), LIST_OF(limit),
                                predicted_ranks};
    list_sizes(scaling);
    list_limits(scaling);
    return scaling;
}

void scaling_destroy(struct scaling *scaling)
{
    FOR_EACH_IN (struct limit, limit, scaling->limits) {
        g_free(limit->costs);
        g_clear_pointer(&limit->laws, g_array_unref);
    }
    g_array_unref(scaling->limits);
    g_array_unref(scaling->sizes);
    roster_destroy(scaling->roster);
    g_free(scaling);
}

double limit_forecast(const struct limit *limit, double ranks)
{
    return law_seconds((const struct law *)limit->laws->data, ranks);
}

/* Each function may follow any law that was not ruled out, and their errors are independent. */
struct forecast scaling_forecast(const struct scaling *scaling, double ranks)
{
    static const double ERRORS = 2;
    double seconds = 0;
    double squares[2] = {0}; /* below and above */
    FOR_EACH_IN (const struct limit, limit, scaling->limits) {
        double best = limit_forecast(limit, ranks);
        double below = 0;
        double above = 0;
        FOR_EACH_IN (const struct law, law, limit->laws) {
            below = fmax(below, best - law_seconds(law, ranks) * fmax(1 - ERRORS * law->error, 0));
            above = fmax(above, law_seconds(law, ranks) * (1 + ERRORS * law->error) - best);
        }
        seconds += best;
        squares[0] += below * below;
        squares[1] += above * above;
    }
    return (struct forecast){seconds, fmax(seconds - sqrt(squares[0]), 0),
                             seconds + sqrt(squares[1])};
}

/* The measured sizes bound it, and the models only choose between or beyond them. */
uint32_t scaling_most_efficient(const struct scaling *scaling)
{
    const struct run_size *first = scaling_size(scaling, 0);
    uint32_t ranks = first->ranks;
    uint32_t end = MAX_RANKS + 1;
    FOR_EACH_IN (const struct run_size, size, scaling->sizes)
        if (size->efficiency < LEAST_EFFICIENCY)
            end = MIN(end, size->ranks);
        else if (size->ranks < end)
            ranks = size->ranks;
    for (uint32_t next; (next = ranks + 1 + ranks / 100) < end; ranks = next)
        if (scaling_ideal(scaling, first->seconds, next) <
            LEAST_EFFICIENCY * scaling_forecast(scaling, next).seconds)
            return ranks;
    return end > MAX_RANKS ? 0 : ranks;
}
