#include "analyzer/present/explorer_values.h"

#include "analyzer/timeline/scene.h"
#include "runtime/support/lookup.h"
#include "runtime/support/rank_lists.h"

enum { MOST_COLUMNS = 256 };
enum extent { OWN, BELOW, EXTENTS }; /* the second includes the first */

struct spreading {
    double sum;
    double on_thread; /* the one at hand */
    struct value largest;
    double *columns; /* may be NULL */
};

/* One metric at one shown node. */
struct series {
    uint32_t metric;
    uint32_t place;
    struct series *parent;
    const struct series *top;
    bool has_children;
    struct spreading extents[EXTENTS];
};

struct survey {
    const struct run *run;
    const struct shown_tree *shown;
    const char *ranks;
    uint64_t *firsts; /* by rank, and one more: its first thread, counted over all */
    uint64_t width;   /* the threads in a column */
    unsigned column_count;
    struct lookup by_key;
    GPtrArray *all;
    GPtrArray *touched; /* by the thread at hand */
};

static void series_destroy(void *data)
{
    struct series *series = data;
    g_free(series->extents[OWN].columns);
    g_free(series->extents[BELOW].columns);
    g_free(series);
}

/* Makes it, and those above it, if they are new. */
static struct series *series_of(struct survey *survey, const struct value *value)
{
    const uint32_t *places = survey->shown->places;
    uint32_t place = places[value->node];
    struct series *first = lookup_get(&survey->by_key, pair_key(value->metric, place));
    if (first)
        return first;
    struct series **link = &first;
    for (const struct node *node = survey->shown->nodes->pdata[place]; node; node = node->parent) {
        uint64_t key = pair_key(value->metric, places[node->id]);
        bool is_new = !lookup_get(&survey->by_key, key);
        struct series *series = *link = lookup_make(&survey->by_key, key, sizeof *series);
        series->has_children |= link != &first;
        if (!is_new)
            break;
        series->metric = value->metric;
        series->place = places[node->id];
        g_ptr_array_add(survey->all, series);
        link = &series->parent;
    }
    return first;
}

static void close_thread(struct survey *survey, const struct value *last)
{
    uint64_t thread = MIN(survey->firsts[last->rank] + last->thread,
                          (uint64_t)survey->column_count * survey->width - 1);
    FOR_EACH (struct series, series, survey->touched)
        for (struct spreading *spread = series->extents; spread < series->extents + EXTENTS;
             spread++) {
            spread->sum += spread->on_thread;
            if (spread->columns)
                spread->columns[thread / survey->width] += spread->on_thread;
            if (spread->on_thread > spread->largest.amount)
                spread->largest = (struct value){
                    .rank = last->rank, .thread = last->thread, .amount = spread->on_thread};
            spread->on_thread = 0;
        }
    g_ptr_array_set_size(survey->touched, 0);
}

static int compare_threads(const void *left, const void *right)
{
    return COMPARE(((const struct value *)left)->thread, ((const struct value *)right)->thread);
}

static void add_value(struct survey *survey, const struct value *value)
{
    struct series *series = series_of(survey, value);
    series->extents[OWN].on_thread += value->amount;
    for (; series; series = series->parent) {
        if (series->extents[BELOW].on_thread == 0)
            g_ptr_array_add(survey->touched, series);
        series->extents[BELOW].on_thread += value->amount;
    }
}

static void sum_up(struct survey *survey, const struct ledger *values)
{
    FOR_EACH (struct series, series, survey->all)
        series->extents[OWN].sum = series->extents[BELOW].sum = 0;
    FOR_EACH_PAGE (page, values) {
        if (!rank_list_has(survey->ranks, page.key))
            continue;
        g_array_sort(page.rows, compare_threads);
        const struct value *end = (const struct value *)page.rows->data + page.rows->len;
        FOR_EACH_IN (const struct value, value, page.rows) {
            if (run_metric(survey->run, value->metric)->joining == JOIN_SUM)
                add_value(survey, value);
            if (value + 1 == end || value[1].thread != value->thread)
                close_thread(survey, value);
        }
    }
}

static int compare_weights(const void *left, const void *right)
{
    const struct series *first = *(struct series *const *)left;
    const struct series *second = *(struct series *const *)right;
    return COMPARE(second->extents[BELOW].sum / second->top->extents[BELOW].sum,
                   first->extents[BELOW].sum / first->top->extents[BELOW].sum);
}

static bool is_told(const struct series *series, enum extent extent)
{
    return extent == OWN ? series->extents[OWN].sum > 0 : series->has_children;
}

static void give_columns(const struct survey *survey, size_t most_bars)
{
    FOR_EACH (struct series, series, survey->all)
        for (series->top = series; series->top->parent;)
            series->top = series->top->parent;
    g_ptr_array_sort(survey->all, compare_weights);
    size_t bars = 0;
    FOR_EACH (struct series, series, survey->all)
        for (enum extent extent = OWN; extent < EXTENTS; extent++)
            if (is_told(series, extent) && (bars += survey->column_count) <= most_bars)
                series->extents[extent].columns = g_new0(double, survey->column_count);
}

static json_t *spread_json(const struct survey *survey, const struct series *series,
                           enum extent extent)
{
    if (!is_told(series, extent))
        return json_null();
    const struct spreading *spread = &series->extents[extent];
    json_t *columns = spread->columns ? json_array() : json_null();
    for (unsigned column = 0; spread->columns && column < survey->column_count; column++)
        json_array_append_new(columns, spread->columns[column] > 0
                                           ? json_figure(spread->columns[column])
                                           : json_integer(0));
    return json_pack("[o i i o]", json_figure(spread->largest.amount), spread->largest.rank,
                     spread->largest.thread, columns);
}

static json_t *metrics_json(const struct survey *survey)
{
    json_t *lists[MOST_METRICS] = {0};
    FOR_EACH (const struct series, series, survey->all) {
        if (!lists[series->metric])
            lists[series->metric] = json_array();
        json_array_append_new(
            lists[series->metric],
            json_pack("[i o o o]", series->place, json_figure(series->extents[OWN].sum),
                      spread_json(survey, series, OWN), spread_json(survey, series, BELOW)));
    }
    json_t *list = json_array();
    for (uint32_t id = 0; id < survey->run->metrics->len; id++) {
        const struct metric_description *metric = run_metric(survey->run, id);
        const char *unit = metric_is_seconds(metric)      ? "s"
                           : metric->class == CLASS_BYTES ? "B"
                                                          : "";
        if (lists[id])
            json_array_append_new(list, json_pack("{ss ss ss sb so}", "name", metric->name, "words",
                                                  metric->words, "unit", unit, "hasWindows",
                                                  scene_has_metric(id), "series", lists[id]));
    }
    return list;
}

static json_t *columns_json(const struct survey *survey)
{
    json_t *list = json_array();
    const uint64_t *firsts = survey->firsts;
    uint64_t threads = firsts[survey->run->rank_count];
    uint32_t rank = 0;
    for (uint64_t start = 0; start < threads; start += survey->width) {
        while (firsts[rank + 1] <= start)
            rank++;
        uint32_t last = rank;
        while (firsts[last + 1] < MIN(start + survey->width, threads))
            last++;
        json_array_append_new(list, json_pack("[i i i i]", rank, (int)(start - firsts[rank]), last,
                                              (int)MIN(survey->width, threads - start)));
    }
    return list;
}

json_t *explorer_values_json(const struct run *run, const struct shown_tree *shown,
                             const struct ledger *values, const char *ranks, size_t most_bars)
{
    g_autofree uint64_t *firsts = g_new0(uint64_t, run->rank_count + 1);
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        firsts[rank->rank + 1] =
            firsts[rank->rank] + (rank->is_recorded && rank_list_has(ranks, rank->rank)
                                      ? MAX(rank->thread_count + rank->stream_count, 1)
                                      : 0);
    uint64_t threads = MAX(firsts[run->rank_count], 1);
    uint64_t width = (threads + MOST_COLUMNS - 1) / MOST_COLUMNS;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) touched = g_ptr_array_new();
    struct survey survey = {run,        shown,
                            ranks,      firsts,
                            width,      (threads + width - 1) / width,
                            .all = all, .touched = touched};
    lookup_init(&survey.by_key, series_destroy);
    sum_up(&survey, values);
    give_columns(&survey, most_bars);
    sum_up(&survey, values);
    json_t *result =
        json_pack("{so so}", "columns", columns_json(&survey), "metrics", metrics_json(&survey));
    lookup_deinit(&survey.by_key);
    return result;
}
