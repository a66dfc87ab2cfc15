#include "analyzer/measure/drawing.h"

#include "analyzer/measure/measuring.h"
#include "analyzer/model/steps.h"
#include "runtime/support/rank_lists.h"

enum { MOST_ROWS = 128, MOST_SEGMENTS = 240000, MOST_ARROWS = 30000, POOL_CANDIDATES = 8 };

/* Short steps in a row, on their way to becoming one segment. */
struct pool {
    struct segment segment;
    int64_t waited_ns;
    unsigned steps;
    struct {
        uint32_t node;
        int64_t ns;
    } candidates[POOL_CANDIDATES];
};

struct artist {
    const struct measuring_job *job;
    uint32_t location;
    GArray *segments; /* NULL if the location has no row */
    struct pool pool;
    int64_t (*activity)[ACTIVITY_BINS]; /* by share; NULL except on a main thread */
};

static struct timeline *timeline_create(const struct trace *trace)
{
    struct timeline *timeline = g_new0(struct timeline, 1);
    timeline->arrows_from = INT64_MIN;
    timeline->arrows_until = INT64_MAX;
    timeline->rows = g_array_new(false, false, sizeof(struct timeline_row));
    timeline->arrows = g_array_new(false, false, sizeof(struct arrow));
    timeline->row_of = memset(g_new(uint32_t, trace->locations->len), 0xff,
                              trace->locations->len * sizeof(uint32_t));
    timeline->arrow_odds = 1;
    return timeline;
}

static void add_row(struct timeline *timeline, const struct trace *trace, uint32_t index)
{
    const struct location *location = trace_location(trace, index);
    timeline->row_of[index] = timeline->rows->len;
    struct timeline_row row = {location->rank, location->thread,
                               g_array_new(false, false, sizeof(struct segment)),
                               g_array_new(false, false, sizeof(struct segment))};
    g_array_append_val(timeline->rows, row);
}

static uint32_t busiest_rank(const struct analysis *analysis)
{
    g_autofree double *seconds = g_new0(double, analysis->rank_count);
    uint32_t busiest = 0;
    FOR_EACH_IN (const struct value, value, analysis->values) {
        if (value->metric == METRIC_TIME &&
            calltree_node(&analysis->tree, value->node)->region->type != TYPE_MPI)
            seconds[value->rank] += value->amount;
        busiest = seconds[value->rank] > seconds[busiest] ? value->rank : busiest;
    }
    return busiest;
}

struct timeline *timeline_plan(const struct trace *trace, const struct analysis *analysis)
{
    struct timeline *timeline = timeline_create(trace);
    bool has_threads = trace->locations->len <= MOST_ROWS;
    /* In runs of neighbours, since those exchange messages. One run has the busiest rank. */
    enum { RUN = 8 };
    uint32_t stride = (trace->rank_count + MOST_ROWS - 1) / MOST_ROWS * RUN;
    uint32_t shift = stride - busiest_rank(analysis) % stride + RUN / 2;
    uint64_t events = 0;
    for (uint32_t index = 0; index < trace->locations->len; index++) {
        const struct location *location = trace_location(trace, index);
        if (location->events &&
            (has_threads || (location->thread == 0 && (location->rank + shift) % stride < RUN))) {
            add_row(timeline, trace, index);
            events += location->events;
        }
    }
    FOR_EACH_IN (const struct rank_facts, rank, analysis->ranks)
        timeline->span_ns = MAX(timeline->span_ns, rank->last_time);
    timeline->span_ns = MAX(timeline->span_ns, ACTIVITY_BINS);
    /* A long step and a pool of short ones may alternate, so each row gets half as many. */
    if (events > MOST_SEGMENTS)
        timeline->resolution_ns = timeline->span_ns / (MOST_SEGMENTS / 2 / timeline->rows->len) + 1;
    uint64_t messages = 0;
    FOR_EACH_IN (const struct traffic, traffic, analysis->traffic)
        if (timeline->row_of[trace->first_locations[traffic->sender]] != NO_ID &&
            timeline->row_of[trace->first_locations[traffic->receiver]] != NO_ID)
            messages += traffic->messages;
    timeline->arrow_odds = messages / MOST_ARROWS + 1;
    for (int share = 0; share < SHARE_COUNT; share++)
        for (int bin = 0; bin < ACTIVITY_BINS; bin++)
            timeline->activity[share][bin].least = 1;
    return timeline;
}

struct timeline *timeline_plan_arrows(const struct trace *trace, const struct excerpt *excerpt)
{
    struct timeline *timeline = timeline_create(trace);
    timeline->arrows_from = excerpt->from_ns;
    timeline->arrows_until = excerpt->until_ns;
    for (uint32_t index = 0; index < trace->locations->len; index++)
        if (rank_list_has(excerpt->ranks, trace_location(trace, index)->rank))
            add_row(timeline, trace, index);
    return timeline;
}

static void close_pool(struct artist *artist)
{
    struct pool *pool = &artist->pool;
    if (!pool->steps)
        return;
    int best = 0;
    for (int index = 1; index < POOL_CANDIDATES; index++)
        best = pool->candidates[index].ns > pool->candidates[best].ns ? index : best;
    pool->segment.node = pool->candidates[best].node;
    pool->segment.waiting =
        (float)pool->waited_ns / (float)(pool->segment.end - pool->segment.start);
    pool->segment.is_pooled = pool->steps > 1;
    g_array_append_val(artist->segments, pool->segment);
    *pool = (struct pool){0};
}

static void add_to_pool(struct pool *pool, uint32_t node, int64_t ns)
{
    int place = 0;
    for (int index = 0; index < POOL_CANDIDATES && pool->candidates[place].node != node; index++)
        if (pool->candidates[index].node == node ||
            pool->candidates[index].ns < pool->candidates[place].ns)
            place = index;
    if (pool->candidates[place].node != node)
        pool->candidates[place].ns = 0;
    pool->candidates[place].node = node;
    pool->candidates[place].ns += ns;
}

static void add_activity(const struct artist *artist, uint32_t node, int64_t start, int64_t end,
                         bool is_waiting)
{
    static const enum activity_share shares[] = {[TYPE_USER] = SHARE_COMPUTE,
                                                 [TYPE_MPI] = SHARE_MPI,
                                                 [TYPE_OMP] = SHARE_COMPUTE,
                                                 [TYPE_IO] = SHARE_IO,
                                                 [TYPE_TOOL] = SHARE_TOOL};
    const struct analysis *analysis = artist->job->analysis;
    if (node == ROOT_NODE && !run_works_outside_regions(&analysis->run))
        return;
    int64_t *bins =
        artist->activity[is_waiting ? SHARE_WAITING
                                    : shares[calltree_node(&analysis->tree, node)->region->type]];
    int64_t width = artist->job->timeline->span_ns / ACTIVITY_BINS + 1;
    for (int64_t bin = MAX(start, 0) / width; bin < ACTIVITY_BINS && bin * width < end; bin++)
        bins[bin] += MIN(end, (bin + 1) * width) - MAX(start, bin * width);
}

static void draw(struct artist *artist, uint32_t node, int64_t start, int64_t end, bool is_waiting)
{
    const struct measuring_job *job = artist->job;
    start = clocks_aligned(job->clocks, artist->location, start);
    end = clocks_aligned(job->clocks, artist->location, end);
    if (end <= start)
        return;
    if (artist->activity)
        add_activity(artist, node, start, end, is_waiting);
    if (!artist->segments)
        return;
    struct pool *pool = &artist->pool;
    if (end - start >= job->timeline->resolution_ns)
        close_pool(artist);
    if (!pool->steps++)
        pool->segment.start = start;
    pool->segment.end = end;
    pool->waited_ns += is_waiting ? end - start : 0;
    add_to_pool(pool, node, end - start);
    if (end - pool->segment.start >= job->timeline->resolution_ns)
        close_pool(artist);
}

static void draw_location(struct artist *artist, struct inbox *packs, struct inbox *syncs)
{
    struct step_reader steps = {packs, artist->location};
    int64_t wait_end = 0;
    while (syncs->letter && syncs->letter->group < artist->location)
        inbox_advance(syncs);
    while (steps_next(&steps)) {
        for (; inbox_is_in(syncs, artist->location) && syncs->letter->order < steps.end;
             inbox_advance(syncs))
            if (syncs->letter->kind == SYNC_WAITER)
                wait_end = syncs->letter->order + ((const struct sync_letter *)syncs->letter)->ns;
        int64_t middle = CLAMP(wait_end, steps.start, steps.end);
        draw(artist, steps.node, steps.start, middle, true);
        draw(artist, steps.node, middle, steps.end, false);
    }
    if (artist->segments)
        close_pool(artist);
}

static void add_to_bins(const struct measuring_job *job,
                        int64_t activity[SHARE_COUNT][ACTIVITY_BINS])
{
    int64_t width = job->timeline->span_ns / ACTIVITY_BINS + 1;
    g_mutex_lock(&job->analysis->lock);
    for (int share = 0; share < SHARE_COUNT; share++)
        for (int index = 0; index < ACTIVITY_BINS; index++) {
            struct activity_bin *bin = &job->timeline->activity[share][index];
            double fraction = (double)activity[share][index] / (double)width;
            *bin = (struct activity_bin){bin->sum + fraction, MIN(bin->least, fraction),
                                         MAX(bin->most, fraction)};
        }
    g_mutex_unlock(&job->analysis->lock);
}

void draw_rank(uint32_t rank, void *data)
{
    const struct measuring_job *job = data;
    const uint32_t *first = &job->trace->first_locations[rank];
    struct inbox packs;
    struct inbox syncs;
    inbox_init(&packs, job->office->steps, rank, READ_LAST_TIME);
    inbox_init(&syncs, job->office->syncs, rank, READ_LAST_TIME);
    int64_t activity[SHARE_COUNT][ACTIVITY_BINS] = {0};
    for (uint32_t location = first[0]; location < first[1]; location++) {
        uint32_t row = job->timeline->row_of[location];
        struct artist artist = {
            job, location,
            row == NO_ID ? NULL
                         : g_array_index(job->timeline->rows, struct timeline_row, row).segments,
            .activity = location == first[0] ? activity : NULL};
        if (artist.segments || artist.activity)
            draw_location(&artist, &packs, &syncs);
    }
    inbox_deinit(&packs);
    inbox_deinit(&syncs);
    if (analysis_rank(job->analysis, rank)->is_recorded)
        add_to_bins(job, activity);
}
