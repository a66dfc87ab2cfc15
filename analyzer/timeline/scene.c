#include "analyzer/timeline/scene.h"

#include "analyzer/timeline/arrows.h"
#include "runtime/support/rank_lists.h"

struct scene_job {
    const struct atlas *atlas;
    struct scene *scene;
};

struct artist {
    struct scene_row *row;
    struct palette palette;
    int64_t resolution_ns;
    /* The pool at hand: single pieces, and whole branches. */
    struct sums sums;
    struct blend blend;
    int64_t pooled_ns;
    uint64_t pooled_count;
    struct piece last;
};

static void close_pool(struct artist *artist)
{
    if (!artist->pooled_count)
        return;
    struct segment segment = {artist->last, artist->pooled_count > 1};
    if (segment.is_pooled) {
        struct blend blend = sums_blend(&artist->sums, artist->palette);
        blend_add(&blend, &artist->blend);
        segment.piece = (struct piece){artist->pooled_ns, blend.chief};
        for (int colour = 0; colour < COLOUR_COUNT; colour++)
            segment.shares[colour] = MIN(blend.ns[colour] / (float)artist->pooled_ns, 1);
    }
    g_array_append_val(artist->row->segments, segment);
    sums_clear(&artist->sums);
    artist->blend = (struct blend){0};
    artist->pooled_ns = 0;
    artist->pooled_count = 0;
}

static inline void extend_pool(struct artist *artist, int64_t start, int64_t ns, uint64_t count)
{
    if (!artist->pooled_count && !artist->row->segments->len)
        artist->row->start = start;
    artist->pooled_count += count;
    artist->pooled_ns += ns;
    if (artist->pooled_ns >= artist->resolution_ns)
        close_pool(artist);
}

static void draw_leaf(struct artist *artist, const struct branch *leaf, const uint8_t *at,
                      struct time_span span)
{
    struct piece piece;
    for (int64_t start = leaf->span.from; start < MIN(leaf->span.until, span.until);
         start += piece.ns) {
        at = piece_read(at, &piece);
        if (start + piece.ns <= span.from)
            continue;
        if (piece.ns >= artist->resolution_ns)
            close_pool(artist);
        artist->last = piece;
        sums_add_piece(&artist->sums, piece);
        extend_pool(artist, start, piece.ns, 1);
    }
}

static void draw_row(uint32_t index, void *data)
{
    const struct scene_job *job = data;
    const struct atlas *atlas = job->atlas;
    struct scene_row *row = &g_array_index(job->scene->rows, struct scene_row, index);
    struct artist artist = {row, atlas_palette(atlas, row->location), job->scene->resolution_ns};
    sums_init(&artist.sums, &atlas->run->tree);
    g_auto(Descent) descent;
    descent_init(&descent, atlas->pages, &atlas->pieces[row->location], job->scene->span);
    for (const struct branch *branch; (branch = descent_next(&descent));) {
        int64_t ns = branch->span.until - branch->span.from;
        const uint8_t *items;
        if (ns < artist.resolution_ns && branch->count > 1) {
            blend_add(&artist.blend, &branch->blend);
            extend_pool(&artist, branch->span.from, ns, branch->count);
        } else if ((items = descent_open(&descent, branch))) {
            draw_leaf(&artist, branch, items, descent.span);
        }
    }
    close_pool(&artist);
    sums_deinit(&artist.sums);
}

uint64_t scene_count_pieces(const struct atlas *atlas, const GArray *rows, struct time_span span)
{
    uint64_t count = 0;
    FOR_EACH_IN (const uint32_t, location, rows)
        count += branches_count(atlas->pages, &atlas->pieces[*location], span);
    return count;
}

int64_t scene_resolution_ns(const struct scene_request *request)
{
    size_t pools = MAX(request->most_pools / MAX(request->rows->len, 1), 1);
    return (request->span.until - request->span.from) / (int64_t)pools + 1;
}

struct scene *scene_create(const struct atlas *atlas, const struct scene_request *request)
{
    const GArray *rows = request->rows;
    struct time_span span = request->span;
    struct scene *scene = g_new(struct scene, 1);
    *scene =
        (struct scene){span, 0, LIST_OF(scene_row),
                       arrows_find(atlas->pages, atlas->arrows, rows, span, request->most_arrows)};
    if (scene_count_pieces(atlas, rows, span) > request->most_pieces)
        scene->resolution_ns = scene_resolution_ns(request);
    FOR_EACH_IN (const uint32_t, location, rows)
        g_array_append_vals(scene->rows, &(struct scene_row){*location, 0, LIST_OF(segment)}, 1);
    workers_run(NULL, 0, rows->len, draw_row, &(struct scene_job){atlas, scene});
    return scene;
}

void scene_destroy(struct scene *scene)
{
    FOR_EACH_IN (struct scene_row, row, scene->rows)
        g_array_unref(row->segments);
    g_array_unref(scene->rows);
    g_clear_pointer(&scene->arrows, g_array_unref);
    g_free(scene);
}

struct summing_job {
    const struct atlas *atlas;
    struct time_span span;
    const char *ranks;
    struct ledger *values;
};

static void sum_leaf(struct sums *sums, const struct branch *leaf, const uint8_t *at,
                     struct time_span span)
{
    for (int64_t start = leaf->span.from; start < leaf->span.until;) {
        struct piece piece;
        at = piece_read(at, &piece);
        int64_t end = start + piece.ns;
        piece.ns = span_overlap(span, start, end);
        sums_add_piece(sums, piece);
        start = end;
    }
}

static void sum_location(const struct summing_job *job, uint32_t location, struct sums *sums)
{
    g_auto(Descent) descent;
    descent_init(&descent, job->atlas->pages, &job->atlas->pieces[location], job->span);
    for (const struct branch *branch; (branch = descent_next(&descent));) {
        bool is_summed = branch->level && descent_holds(&descent, branch);
        const void *contents =
            is_summed ? page_read(&descent.contents, branch->sums) : descent_open(&descent, branch);
        if (contents && is_summed)
            sums_add_rows(sums, contents, branch->sums.bytes / sizeof(struct sum_row));
        else if (contents)
            sum_leaf(sums, branch, contents, job->span);
    }
}

static void add_value(struct ledger *values, struct value place, enum metric metric, int64_t ns)
{
    values_add(values,
               (struct value){place.node, place.rank, place.thread, metric, to_seconds(ns)});
}

static void sum_rank(uint32_t rank, void *data)
{
    const struct summing_job *job = data;
    const struct trace *trace = job->atlas->run->trace;
    if (!rank_list_has(job->ranks, rank))
        return;
    struct sums sums;
    sums_init(&sums, &job->atlas->run->tree);
    for (uint32_t location = trace->first_locations[rank];
         location < trace->first_locations[rank + 1]; location++) {
        sum_location(job, location, &sums);
        FOR_EACH_IN (const struct sum_row, row, sums.rows) {
            struct value place = {row->node, rank, trace_location(trace, location)->thread};
            if (palette_colour(atlas_palette(job->atlas, location), row->node, row->metric) ==
                COLOUR_IDLE)
                continue;
            add_value(job->values, place, METRIC_TIME, row->ns);
            add_value(job->values, place, METRIC_CRITICAL_PATH, row->critical_ns);
            if (row->metric != METRIC_TIME)
                add_value(job->values, place, row->metric, row->ns);
        }
        sums_clear(&sums);
    }
    sums_deinit(&sums);
}

struct ledger *scene_values(const struct atlas *atlas, struct time_span span, const char *ranks)
{
    struct summing_job job = {atlas, span, ranks, values_create()};
    workers_run(NULL, 0, atlas->run->trace->rank_count, sum_rank, &job);
    return job.values;
}
