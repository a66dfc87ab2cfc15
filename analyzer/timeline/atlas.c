#include "analyzer/timeline/atlas.h"

#include "analyzer/passes/causes.h"
#include "analyzer/timeline/arrows.h"
#include "analyzer/timeline/cutting.h"

enum { MOST_LONG_WAITS = 12 };

struct atlas_job {
    const struct pass_input *input;
    struct atlas *atlas;
    struct grower *growers; /* by worker */
    GMutex lock;
};

/* Maps one rank. */
struct mapper {
    struct atlas_job *job;
    struct piece_cutter cutter;
    struct moment long_waits[MOST_LONG_WAITS]; /* the longest first */
    int64_t activity[ACTIVITY_COUNT][ACTIVITY_BINS];
    int bin;
    int64_t bin_end;
    bool is_on_stream;
    unsigned streams;
};

/* The longest first; then the earliest. */
static int compare_moments(const void *left, const void *right)
{
    const struct moment *first = left;
    const struct moment *second = right;
    if (moment_ns(first) != moment_ns(second))
        return COMPARE(moment_ns(second), moment_ns(first));
    return first->span.from != second->span.from ? COMPARE(first->span.from, second->span.from)
                                                 : COMPARE(first->location, second->location);
}

/* `bar` is the longest that this rank has offered, so the lock is seldom taken. */
static inline void offer(struct atlas_job *job, struct moment *longest, int64_t *bar,
                         const struct moment *moment)
{
    if (G_LIKELY(moment_ns(moment) <= *bar))
        return;
    *bar = moment_ns(moment);
    g_mutex_lock(&job->lock);
    if (compare_moments(moment, longest) < 0)
        *longest = *moment;
    g_mutex_unlock(&job->lock);
}

static void note_moment(struct mapper *mapper, int64_t *bars)
{
    const struct piece_cutter *cutter = &mapper->cutter;
    struct atlas *atlas = mapper->job->atlas;
    struct moment moment = {{cutter->start, cutter->start + cutter->piece.ns},
                            cutter->stretch.location,
                            cutter->peer,
                            cutter->piece.node,
                            cutter->piece.metric};
    bool waits = moment.metric != METRIC_TIME;
    offer(mapper->job, &(waits ? atlas->longest_waits : atlas->longest_pieces)[moment.node],
          &bars[2 * (size_t)moment.node + waits], &moment);
    struct moment *place = &mapper->long_waits[MOST_LONG_WAITS - 1];
    if (!waits || moment_ns(&moment) <= moment_ns(place) ||
        node_is_within(calltree_node(&atlas->run->tree, moment.node), TRAITS_STARTUP))
        return;
    for (; place > mapper->long_waits && moment_ns(&moment) > moment_ns(place - 1); place--)
        *place = place[-1];
    *place = moment;
}

static void note_activity(struct mapper *mapper, enum colour colour)
{
    static const int activities[COLOUR_COUNT] = {
        [COLOUR_COMPUTE] = SHARE_COMPUTE, [COLOUR_MPI] = SHARE_MPI,
        [COLOUR_WAITING] = SHARE_WAITING, [COLOUR_OPENMP] = SHARE_COMPUTE,
        [COLOUR_IO] = SHARE_IO,           [COLOUR_TOOL] = SHARE_TOOL,
        [COLOUR_IDLE] = ACTIVITY_IDLE};
    int64_t *bins = mapper->activity[activities[colour]];
    int64_t start = mapper->cutter.start;
    int64_t end = start + mapper->cutter.piece.ns;
    for (; end > mapper->bin_end && mapper->bin + 1 < ACTIVITY_BINS; mapper->bin++) {
        bins[mapper->bin] += MAX(mapper->bin_end - start, 0);
        start = MAX(start, mapper->bin_end);
        mapper->bin_end += atlas_bin_ns(mapper->job->atlas);
    }
    bins[mapper->bin] += end - start;
}

static struct branch grow_pieces(struct mapper *mapper, struct grower *grower, int64_t *bars)
{
    struct piece_cutter *cutter = &mapper->cutter;
    for (unsigned count = BRANCHING; count == BRANCHING;) {
        uint8_t items[BRANCHING * MOST_PIECE_BYTES];
        uint8_t *at = items;
        struct time_span span = {0};
        for (count = 0; count < BRANCHING && piece_cutter_next(cutter); count++) {
            struct piece piece = cutter->piece;
            span = (struct time_span){count ? span.from : cutter->start, cutter->start + piece.ns};
            at = piece_write(at, piece);
            sums_add_piece(grower->sums, piece);
            if (!mapper->is_on_stream)
                note_activity(mapper, palette_colour(grower->palette, piece.node, piece.metric));
            note_moment(mapper, bars);
        }
        if (count)
            grower_add_leaf(grower, span, count, items, at);
    }
    return grower_finish(grower);
}

static void hand_in(const struct mapper *mapper, unsigned threads)
{
    struct atlas *atlas = mapper->job->atlas;
    g_mutex_lock(&mapper->job->lock);
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        for (int bin = 0; bin < ACTIVITY_BINS; bin++) {
            struct band *band = &atlas->activity[activity][bin];
            double sum = (double)mapper->activity[activity][bin] / (double)atlas_bin_ns(atlas);
            *band = (struct band){band->sum + sum,
                                  MIN(atlas->thread_count ? band->least : 1, sum / threads),
                                  MAX(band->most, sum / threads)};
        }
    atlas->thread_count += threads;
    atlas->row_count += threads + mapper->streams;
    for (int index = 0; index < MOST_LONG_WAITS && moment_ns(&mapper->long_waits[index]); index++)
        g_array_append_val(atlas->long_waits, mapper->long_waits[index]);
    g_mutex_unlock(&mapper->job->lock);
}

static void map_rank(uint32_t rank, void *data)
{
    struct atlas_job *job = data;
    struct atlas *atlas = job->atlas;
    const struct graph *graph = job->input->graph;
    struct grower *grower = &job->growers[worker_index];
    g_autofree int64_t *bars = g_new0(int64_t, 2 * (size_t)atlas->run->tree.nodes->len);
    struct mapper mapper = {job};
    piece_cutter_init(&mapper.cutter, job->input, rank);
    struct merge edges;
    graph_read_edges(graph, rank, &edges);
    const uint32_t *first = &graph->trace->first_locations[rank];
    unsigned threads = 0;
    for (uint32_t location = first[0]; location < first[1]; location++) {
        piece_cutter_start(&mapper.cutter, location);
        mapper.is_on_stream = trace_location(graph->trace, location)->is_stream;
        mapper.bin = 0;
        mapper.bin_end = atlas->span.from + atlas_bin_ns(atlas);
        grower->palette = atlas_palette(atlas, location);
        atlas->pieces[location] = grow_pieces(&mapper, grower, bars);
        atlas->arrows[location] = arrows_grow(grower, graph, &edges, location, atlas->span);
        *(mapper.is_on_stream ? &mapper.streams : &threads) += atlas->pieces[location].count > 0;
    }
    merge_deinit(&edges);
    piece_cutter_deinit(&mapper.cutter);
    if (threads)
        hand_in(&mapper, threads);
}

/* Many ranks may wait for one thing. */
static void choose_long_waits(GArray *waits)
{
    g_array_sort(waits, compare_moments);
    struct moment *all = (struct moment *)waits->data;
    unsigned kept = 0;
    for (unsigned index = 0; index < waits->len && kept < MOST_LONG_WAITS; index++) {
        bool is_new = true;
        for (const struct moment *longer = all; longer < all + kept; longer++)
            is_new &= 2 * span_overlap(longer->span, all[index].span.from, all[index].span.until) <
                      moment_ns(&all[index]);
        if (is_new)
            all[kept++] = all[index];
    }
    g_array_set_size(waits, kept);
}

static struct time_span span_of_run(const struct pass_input *input)
{
    struct time_span all = {INT64_MAX, 0};
    FOR_EACH_IN (const struct rank_facts, rank, input->run->ranks) {
        struct time_span own =
            span_common(rank->window, (struct time_span){rank->first_time, rank->last_time});
        if (rank->last_time == NO_TIME || own.from > own.until)
            continue;
        const struct clocks *clocks = input->graph->clocks;
        uint32_t location = input->run->trace->first_locations[rank->rank];
        all = span_around(all, (struct time_span){clocks_aligned(clocks, location, own.from),
                                                  clocks_aligned(clocks, location, own.until)});
    }
    all.from = selection_is_part(&input->run->selection) ? CLAMP(all.from, 0, all.until) : 0;
    return (struct time_span){all.from, MAX(all.until, all.from + ACTIVITY_BINS)};
}

static void atlas_destroy(void *data)
{
    struct atlas *atlas = data;
    pages_destroy(atlas->pages);
    g_free(atlas->colours);
    g_free(atlas->pieces);
    g_free(atlas->arrows);
    g_free(atlas->longest_waits);
    g_free(atlas->longest_pieces);
    g_array_unref(atlas->long_waits);
    g_free(atlas);
}

struct pass_result build_atlas(const struct pass_input *input)
{
    const struct run *run = input->run;
    struct atlas *atlas = g_new(struct atlas, 1);
    *atlas = (struct atlas){
        .run = run,
        .pages = pages_create(),
        .colours = palette_list_colours(&run->tree),
        .span = span_of_run(input),
        .pieces = g_new0(struct branch, run->trace->locations->len),
        .arrows = g_new0(struct branch, run->trace->locations->len),
        .has_critical_path = causes_of(input->earlier) != NULL,
        .longest_waits = g_new0(struct moment, run->tree.nodes->len),
        .longest_pieces = g_new0(struct moment, run->tree.nodes->len),
        .long_waits = LIST_OF(moment),
    };
    g_autofree struct grower *growers = g_new(struct grower, workers_count());
    for (unsigned index = 0; index < workers_count(); index++)
        grower_init(&growers[index], atlas->pages, &run->tree);
    workers_run_ranks("Indexing the timeline", run->trace->rank_count, map_rank,
                      &(struct atlas_job){input, atlas, growers});
    for (unsigned index = 0; index < workers_count(); index++)
        grower_deinit(&growers[index]);
    pages_finish(atlas->pages);
    choose_long_waits(atlas->long_waits);
    return (struct pass_result){.data = atlas, .destroy = atlas_destroy};
}
