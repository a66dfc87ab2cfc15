#include "analyzer/timeline/drawing.h"

#include "analyzer/passes/causes.h"
#include "analyzer/passes/waits.h"
#include "analyzer/timeline/arrows.h"

enum { POOL_CANDIDATES = 8 };

struct drawing_job {
    const struct pass_input *input;
    struct timeline *timeline;
    GMutex lock; /* for the activity */
};

/* Short stretches in a row, on their way to becoming one segment. */
struct pool {
    struct segment segment;
    int64_t waited_ns;
    unsigned stretches;
    struct {
        uint32_t node;
        int64_t ns;
    } candidates[POOL_CANDIDATES];
};

struct artist {
    const struct drawing_job *job;
    uint32_t location;
    GArray *segments; /* NULL if the location has no row */
    struct pool pool;
    int64_t (*activity)[ACTIVITY_BINS]; /* by share; NULL except on a main thread */
};

static void close_pool(struct artist *artist)
{
    struct pool *pool = &artist->pool;
    if (!pool->stretches)
        return;
    int best = 0;
    for (int index = 1; index < POOL_CANDIDATES; index++)
        best = pool->candidates[index].ns > pool->candidates[best].ns ? index : best;
    pool->segment.node = pool->candidates[best].node;
    pool->segment.waiting =
        (float)pool->waited_ns / (float)(pool->segment.end - pool->segment.start);
    pool->segment.is_pooled = pool->stretches > 1;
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
    const struct run *run = artist->job->input->run;
    if (node == ROOT_NODE && !run_works_outside_regions(run))
        return;
    int64_t *bins =
        artist->activity[is_waiting ? SHARE_WAITING
                                    : region_activity(calltree_node(&run->tree, node)->region)];
    int64_t width = artist->job->timeline->span_ns / ACTIVITY_BINS + 1;
    for (int64_t bin = MAX(start, 0) / width; bin < ACTIVITY_BINS && bin * width < end; bin++)
        bins[bin] += MIN(end, (bin + 1) * width) - MAX(start, bin * width);
}

static void draw(struct artist *artist, uint32_t node, int64_t start, int64_t end, bool is_waiting)
{
    const struct drawing_job *job = artist->job;
    start = clocks_aligned(job->input->graph->clocks, artist->location, start);
    end = clocks_aligned(job->input->graph->clocks, artist->location, end);
    if (end <= start)
        return;
    if (artist->activity)
        add_activity(artist, node, start, end, is_waiting);
    if (!artist->segments)
        return;
    struct pool *pool = &artist->pool;
    if (end - start >= job->timeline->resolution_ns)
        close_pool(artist);
    if (!pool->stretches++)
        pool->segment.start = start;
    pool->segment.end = end;
    pool->waited_ns += is_waiting ? end - start : 0;
    add_to_pool(pool, node, end - start);
    if (end - pool->segment.start >= job->timeline->resolution_ns)
        close_pool(artist);
}

/* A wait for progress follows the call's other wait. */
static int64_t end_of(const struct settled_wait *wait)
{
    return wait->metric == METRIC_WAIT_PROGRESS ? wait->until : wait->sync.head.order + wait->ns;
}

static void draw_location(struct artist *artist, struct merge *packs, struct merge *waits)
{
    struct stretch_reader stretches = {packs, artist->location};
    int64_t wait_end = 0;
    while (waits->record && waits->record->group < artist->location)
        merge_advance(waits);
    while (stretches_next(&stretches)) {
        for (; merge_is_in(waits, artist->location) && waits->record->order < stretches.end;
             merge_advance(waits))
            if (waits->record->kind == SYNC_WAITER)
                wait_end = MAX(wait_end, end_of((const void *)waits->record));
        int64_t middle = CLAMP(wait_end, stretches.start, stretches.end);
        draw(artist, stretches.node, stretches.start, middle, true);
        draw(artist, stretches.node, middle, stretches.end, false);
    }
    if (artist->segments)
        close_pool(artist);
}

static void add_to_bins(struct drawing_job *job, int64_t activity[SHARE_COUNT][ACTIVITY_BINS])
{
    int64_t width = job->timeline->span_ns / ACTIVITY_BINS + 1;
    g_mutex_lock(&job->lock);
    for (int share = 0; share < SHARE_COUNT; share++)
        for (int index = 0; index < ACTIVITY_BINS; index++) {
            struct activity_bin *bin = &job->timeline->activity[share][index];
            double fraction = (double)activity[share][index] / (double)width;
            *bin = (struct activity_bin){bin->sum + fraction, MIN(bin->least, fraction),
                                         MAX(bin->most, fraction)};
        }
    g_mutex_unlock(&job->lock);
}

static void draw_span(const struct drawing_job *job, const struct critical_span *span)
{
    const struct timeline *timeline = job->timeline;
    const struct clocks *clocks = job->input->graph->clocks;
    uint32_t location = span->head.group;
    if (timeline->row_of[location] == NO_ID)
        return;
    GArray *drawn =
        g_array_index(timeline->rows, struct timeline_row, timeline->row_of[location]).critical;
    struct segment segment = {.start = clocks_aligned(clocks, location, span->head.order),
                              .end = clocks_aligned(clocks, location, span->end)};
    struct segment *last =
        drawn->len ? &g_array_index(drawn, struct segment, drawn->len - 1) : NULL;
    if (last && segment.start - last->end < timeline->resolution_ns)
        last->end = segment.end;
    else
        g_array_append_val(drawn, segment);
}

static void draw_critical_path(const struct drawing_job *job, uint32_t rank)
{
    const struct results *earlier = job->input->earlier;
    const struct causes *causes = causes_of(earlier);
    if (!causes)
        return;
    struct merge spans;
    merge_init(&spans, causes->critical_spans, rank, results_reading(earlier, find_causes));
    for (; spans.record; merge_advance(&spans))
        draw_span(job, (const void *)spans.record);
    merge_deinit(&spans);
}

static void draw_rank(uint32_t rank, void *data)
{
    struct drawing_job *job = data;
    const uint32_t *first = &job->input->run->trace->first_locations[rank];
    struct merge packs;
    struct merge waits = {0};
    graph_read_stretches(job->input->graph, rank, &packs);
    waits_include(job->input, rank, &waits);
    int64_t activity[SHARE_COUNT][ACTIVITY_BINS] = {0};
    for (uint32_t location = first[0]; location < first[1]; location++) {
        uint32_t row = job->timeline->row_of[location];
        struct artist artist = {
            job, location,
            row == NO_ID ? NULL
                         : g_array_index(job->timeline->rows, struct timeline_row, row).segments,
            .activity = location == first[0] ? activity : NULL};
        if (artist.segments || artist.activity)
            draw_location(&artist, &packs, &waits);
    }
    merge_deinit(&packs);
    merge_deinit(&waits);
    draw_critical_path(job, rank);
    if (run_rank(job->input->run, rank)->is_recorded)
        add_to_bins(job, activity);
}

struct pass_result draw_timeline(const struct pass_input *input)
{
    struct drawing_job job = {input, timeline_plan(input->run, input->graph->clocks)};
    workers_run_ranks("Drawing the time line", input->run->trace->rank_count, draw_rank, &job);
    arrows_collect(job.timeline, input);
    return (struct pass_result){.data = job.timeline, .destroy = (GDestroyNotify)timeline_destroy};
}
