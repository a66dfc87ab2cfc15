#include "analyzer/present/explorer_timeline.h"

#include <math.h>

#include "analyzer/timeline/arrows.h"
#include "analyzer/timeline/rows.h"

enum { WHOLE_PIECES = 200000, WHOLE_POOLS = 50000, WHOLE_ARROWS = 30000 };
enum { FINDING_PIECES = 8000, WAIT_PIECES = 3000 };
enum { LIVE_PIECES = 20000, LIVE_POOLS = 40000, LIVE_ARROWS = 2000, FIRST_PIXELS = 1200 };

static json_t *thread_json(const struct explorer *explorer, uint32_t location)
{
    if (location == NO_ID)
        return json_null();
    const struct location *own = trace_location(explorer->run->trace, location);
    const struct stream *stream = run_stream(explorer->run, own->rank, own->thread);
    return json_pack("[i i s*]", own->rank, own->thread, stream ? stream->name : NULL);
}

json_t *explorer_moment_json(const struct explorer *explorer, const struct moment *moment)
{
    if (moment_ns(moment) <= 0)
        return json_null();
    return json_pack("[I I o o i i]", (json_int_t)moment->span.from, (json_int_t)moment->span.until,
                     thread_json(explorer, moment->location), thread_json(explorer, moment->peer),
                     explorer->calls.places[moment->node], moment->metric);
}

/* See RowData. */
static int64_t code_of(const struct segment *segment, struct palette palette)
{
    const struct piece *piece = &segment->piece;
    if (!segment->is_pooled)
        return palette_colour(palette, piece->node, piece->metric) +
               COLOUR_COUNT * (piece->is_critical + 2 * piece->metric);
    int64_t percents = 0;
    for (int colour = COLOUR_IDLE; colour-- > 0;)
        percents = 101 * percents + lroundf(100 * segment->shares[colour]);
    return -1 - percents;
}

static void append_integers(json_t *list, size_t count, const int64_t *numbers)
{
    for (size_t index = 0; index < count; index++)
        json_array_append_new(list, json_integer(numbers[index]));
}

static json_t *scene_json(const struct explorer *explorer, const struct scene *scene)
{
    json_t *rows = json_array();
    FOR_EACH_IN (const struct scene_row, row, scene->rows) {
        struct palette palette = atlas_palette(explorer->atlas, row->location);
        json_t *segments = json_array();
        FOR_EACH_IN (const struct segment, segment, row->segments)
            append_integers(segments, 3,
                            (int64_t[]){segment->piece.ns,
                                        explorer->calls.places[segment->piece.node],
                                        code_of(segment, palette)});
        json_array_append_new(rows, json_pack("{si so sI so}", "id", row->location, "thread",
                                              thread_json(explorer, row->location), "start",
                                              (json_int_t)row->start, "segments", segments));
    }
    json_t *arrows = scene->arrows ? json_array() : json_null();
    if (scene->arrows)
        FOR_EACH_IN (const struct arrow, arrow, scene->arrows)
            append_integers(arrows, 4,
                            (int64_t[]){arrow->sent, arrow->received - arrow->sent, arrow->sender,
                                        arrow->receiver});
    return json_pack("{sI sI sI so so}", "from", (json_int_t)scene->span.from, "until",
                     (json_int_t)scene->span.until, "resolution", (json_int_t)scene->resolution_ns,
                     "rows", rows, "arrows", arrows);
}

json_t *explorer_scene_json(const struct explorer *explorer, struct time_span span,
                            const char *ranks, unsigned pixels)
{
    g_autoptr(GArray) rows = rows_choose(explorer->atlas, ranks, explorer->moments);
    g_autoptr(Scene) scene = scene_create(
        explorer->atlas,
        &(struct scene_request){span, rows, LIVE_PIECES,
                                MIN((size_t)pixels * rows->len, LIVE_POOLS), LIVE_ARROWS});
    json_t *json = scene_json(explorer, scene);
    json_object_set_new(json, "threads", json_count(rows_count(explorer->atlas, ranks)));
    return json;
}

static bool has_detail(const GPtrArray *scenes, struct time_span span)
{
    FOR_EACH (const struct scene, scene, scenes)
        if (!scene->resolution_ns && scene->arrows && scene->span.from <= span.from &&
            scene->span.until >= span.until)
            return true;
    return false;
}

/* The widest around a core that has all its calls. */
static struct time_span fit_around(const struct atlas *atlas, const GArray *rows,
                                   struct time_span core, size_t most_pieces)
{
    struct time_span span;
    int64_t reach = atlas->span.until - atlas->span.from;
    do {
        span = span_common(atlas->span, (struct time_span){core.from - reach, core.until + reach});
        reach = reach * 2 / 3;
    } while (reach && scene_count_pieces(atlas, rows, span) > most_pieces);
    return span;
}

/* A long moment may hold too many calls. Its end, where a wait meets its cause, then has them. */
static void add_details(const struct atlas *atlas, GPtrArray *scenes, const GArray *rows,
                        const struct moment *moment, size_t most_pieces)
{
    int64_t ns = moment_ns(moment);
    struct time_span shown = span_common(
        atlas->span, (struct time_span){moment->span.from - ns, moment->span.until + ns});
    if (!ns || has_detail(scenes, shown))
        return;
    size_t most_counted = most_pieces + (size_t)BRANCHING * rows->len;
    struct time_span core = moment->span;
    if (scene_count_pieces(atlas, rows, core) > most_counted)
        core.from = core.until;
    struct scene_request request = {fit_around(atlas, rows, core, most_counted), rows, SIZE_MAX,
                                    .most_arrows = most_counted};
    if (!has_detail(scenes, request.span))
        g_ptr_array_add(scenes, scene_create(atlas, &request));
    request = (struct scene_request){shown, rows, 0, most_pieces / 2, most_pieces};
    const struct scene *whole = scenes->pdata[0];
    if (!has_detail(scenes, shown) && scene_resolution_ns(&request) < whole->resolution_ns / 2)
        g_ptr_array_add(scenes, scene_create(atlas, &request));
}

static json_t *report_scenes_json(const struct explorer *explorer)
{
    const struct atlas *atlas = explorer->atlas;
    g_autoptr(GArray) rows = rows_choose(atlas, explorer->options.ranks, explorer->moments);
    g_autoptr(GPtrArray) scenes = g_ptr_array_new_with_free_func((GDestroyNotify)scene_destroy);
    g_ptr_array_add(scenes,
                    scene_create(atlas, &(struct scene_request){atlas->span, rows, WHOLE_PIECES,
                                                                WHOLE_POOLS, WHOLE_ARROWS}));
    for (unsigned index = 0; index < explorer->moments->len; index++)
        add_details(atlas, scenes, rows, &g_array_index(explorer->moments, struct moment, index),
                    index < explorer->explanation->findings->len ? FINDING_PIECES : WAIT_PIECES);
    json_t *list = json_array();
    FOR_EACH (const struct scene, scene, scenes)
        json_array_append_new(list, scene_json(explorer, scene));
    json_object_set_new(json_array_get(list, 0), "threads",
                        json_count(rows_count(atlas, explorer->options.ranks)));
    return list;
}

/* One for each shown node that has any. */
static json_t *longest_json(const struct explorer *explorer, const struct moment *by_node)
{
    g_autofree struct moment *longest = g_new0(struct moment, explorer->calls.nodes->len);
    for (uint32_t node = ROOT_NODE + 1; node < explorer->run->tree.nodes->len; node++)
        if (moment_ns(&by_node[node]) > moment_ns(&longest[explorer->calls.places[node]]))
            longest[explorer->calls.places[node]] = by_node[node];
    json_t *list = json_array();
    for (unsigned place = 0; place < explorer->calls.nodes->len; place++)
        if (moment_ns(&longest[place]))
            json_array_append_new(list, explorer_moment_json(explorer, &longest[place]));
    return list;
}

static json_t *activity_json(const struct atlas *atlas)
{
    json_t *list = json_array();
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
        json_t *bands = json_array();
        for (const struct band *band = atlas->activity[activity];
             band < atlas->activity[activity] + ACTIVITY_BINS; band++)
            json_array_append_new(
                bands, json_pack("[o o o]", json_figure(band->least),
                                 json_figure(band->sum / (double)MAX(atlas->thread_count, 1)),
                                 json_figure(band->most)));
        json_array_append_new(list, bands);
    }
    return list;
}

json_t *explorer_timeline_json(const struct explorer *explorer)
{
    const struct atlas *atlas = explorer->atlas;
    if (!atlas || !atlas->thread_count)
        return json_null();
    json_t *waits = json_array();
    FOR_EACH_IN (const struct moment, wait, atlas->long_waits)
        json_array_append_new(waits, explorer_moment_json(explorer, wait));
    json_t *words = json_array();
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        json_array_append_new(words, json_string(metrics[metric].words));
    return json_pack(
        "{so so sb so sI so so so so}", "scenes",
        explorer->options.is_live
            ? json_pack("[o]", explorer_scene_json(explorer, atlas->span, "", FIRST_PIXELS))
            : report_scenes_json(explorer),
        "threads", json_count(atlas->row_count), "hasCriticalPath", atlas->has_critical_path,
        "activity", activity_json(atlas), "activityBin", (json_int_t)atlas_bin_ns(atlas),
        "longWaits", waits, "longestWaits", longest_json(explorer, atlas->longest_waits),
        "longestPieces", longest_json(explorer, atlas->longest_pieces), "metricWords", words);
}
