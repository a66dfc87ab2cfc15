#include "analyzer/run/workloads.h"

#include <math.h>

/* A median is that of so many ranks at most. */
enum { MOST_POLLED = 1023 };

static bool is_work(const struct node *node)
{
    const struct region *region = node->region;
    return node->parent && !node_is_within(node, TRAITS_STARTUP) &&
           (region->type == TYPE_USER || region->traits & TRAITS_TEAM_WORK);
}

static void choose_functions(const struct run *run, double *seconds,
                             struct program_workload *program)
{
    for (int place = 0; place < COMPARED_FUNCTIONS; place++) {
        const struct region *longest = NULL;
        FOR_EACH (const struct region, region, run->tree.regions)
            if (seconds[region->id] > (longest ? seconds[longest->id] : 0))
                longest = region;
        if (!longest)
            return;
        program->functions[place] = longest;
        seconds[longest->id] = 0;
    }
}

static void choose_all_functions(const struct run *run, const struct ledger *values,
                                 struct workloads *workloads)
{
    size_t regions = run->tree.regions->len;
    g_autofree double *seconds = g_new0(double, regions * run->programs.list->len);
    FOR_EACH_ROW (const struct value, value, values) {
        const struct node *node = calltree_node(&run->tree, value->node);
        if (value->metric == METRIC_TIME && is_work(node) && !(node->region->traits & TRAIT_CALLER))
            seconds[run_rank(run, value->rank)->program * regions + node->region->id] +=
                value->amount;
    }
    for (unsigned program = 0; program < run->programs.list->len; program++)
        choose_functions(run, seconds + program * regions, &workloads->programs[program]);
}

/* COMPARED_FUNCTIONS for any other. */
static int place_of(const struct program_workload *program, const struct region *region)
{
    int place = 0;
    while (place < COMPARED_FUNCTIONS && program->functions[place] != region)
        place++;
    return place;
}

static void add_rank(const struct run *run, const GArray *values,
                     const struct program_workload *program, struct workload *workload)
{
    enum { PLACES = COMPARED_FUNCTIONS + 1 };
    size_t threads = 0;
    FOR_EACH_IN (const struct value, value, values)
        threads = MAX(threads, (size_t)value->thread + 1);
    g_autofree double *seconds = g_new0(double, threads *PLACES);
    double visits[PLACES] = {0};
    FOR_EACH_IN (const struct value, value, values) {
        const struct node *node = calltree_node(&run->tree, value->node);
        bool is_collective = node->region->traits & TRAIT_COLLECTIVE;
        if (value->metric == METRIC_TIME && is_work(node))
            seconds[(size_t)value->thread * PLACES + place_of(program, node->region)] +=
                value->amount;
        else if (value->metric == METRIC_VISITS && is_work(node))
            visits[place_of(program, node->region)] += value->amount;
        else if (value->metric == METRIC_BYTES_SENT && !is_collective)
            workload->bytes_sent += value->amount;
        else if (value->metric == METRIC_BYTES_RECEIVED && !is_collective)
            workload->bytes_received += value->amount;
    }
    for (size_t index = 0; index < threads * PLACES; index++) {
        size_t place = index % PLACES;
        float *most =
            place < COMPARED_FUNCTIONS ? &workload->seconds[place] : &workload->other_seconds;
        *most = MAX(*most, (float)seconds[index]);
    }
    for (int place = 0; place < COMPARED_FUNCTIONS; place++)
        workload->visits[place] = (float)visits[place];
}

static int compare_floats(const void *left, const void *right)
{
    return COMPARE(*(const float *)left, *(const float *)right);
}

/* `offset` is that of a float in a workload. Even steps might meet only each node's first rank. */
static float median_of(const struct workload *all, const GArray *ranks, size_t offset)
{
    static const double GOLDEN_SECTION = 0.6180339887498949;
    float figures[MOST_POLLED];
    unsigned count = MIN(ranks->len, MOST_POLLED);
    for (unsigned index = 0; index < count; index++) {
        unsigned chosen =
            count == ranks->len ? index : (unsigned)(fmod(index * GOLDEN_SECTION, 1) * ranks->len);
        memcpy(&figures[index], (const char *)&all[g_array_index(ranks, uint32_t, chosen)] + offset,
               sizeof *figures);
    }
    qsort(figures, count, sizeof *figures, compare_floats);
    return count ? figures[(count - 1) / 2] : 0;
}

static void find_usual(const struct workload *all, const GArray *ranks, struct workload *usual)
{
    for (size_t place = 0; place < COMPARED_FUNCTIONS; place++) {
        usual->seconds[place] =
            median_of(all, ranks, offsetof(struct workload, seconds) + place * sizeof(float));
        usual->visits[place] =
            median_of(all, ranks, offsetof(struct workload, visits) + place * sizeof(float));
    }
    usual->other_seconds = median_of(all, ranks, offsetof(struct workload, other_seconds));
}

struct workloads workloads_of(const struct run *run, const struct ledger *values)
{
    struct workloads workloads = {g_new0(struct workload, run->rank_count),
                                  g_new0(struct program_workload, run->programs.list->len)};
    choose_all_functions(run, values, &workloads);
    FOR_EACH_PAGE (page, values)
        add_rank(run, page.rows, &workloads.programs[run_rank(run, page.key)->program],
                 &workloads.ranks[page.key]);
    FOR_EACH (const struct program, program, run->programs.list)
        find_usual(workloads.ranks, program->ranks, &workloads.programs[program->id].usual);
    return workloads;
}

void workloads_deinit(struct workloads *workloads)
{
    g_free(workloads->ranks);
    g_free(workloads->programs);
}

double workload_seconds(const struct workload *workload)
{
    double seconds = workload->other_seconds;
    for (int place = 0; place < COMPARED_FUNCTIONS; place++)
        seconds += workload->seconds[place];
    return seconds;
}
