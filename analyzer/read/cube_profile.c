#include "analyzer/read/cube_profile.h"

#include <math.h>
#include <otf2/otf2.h>

#include "analyzer/cube/conventions.h"
#include "analyzer/cube/cubex.h"
#include "analyzer/cube/terms.h"
#include "analyzer/read/cube_frame.h"
#include "runtime/format/events.h"

/* Less is what rounding leaves of a difference, and more is no measurement. */
static const double LEAST_AMOUNT = 1e-10;
static const double LEAST_NEGATIVE_AMOUNT = 1e-6;
static const double MOST_AMOUNT = 1e30;
static const double MOST_SECONDS = 1e9;

struct import {
    const struct cubex *cubex;
    struct run *run;
    struct cube_frame frame;
    struct ledger *parts; /* of struct value, by rank: they add up to the values */
};

/* What becomes of one of the file's metrics. */
struct use {
    const struct import *import;
    uint32_t metric; /* NO_ID if it is not read */
    double sign;
    bool is_inclusive;
};

static bool is_below(const struct import *import, const struct cube_metric *metric,
                     enum metric ours)
{
    while (metric->parent != NO_ID) {
        metric = cube_metric_at(import->cubex->cube, metric->parent);
        if (metric_for_name(metric->name) == ours && cubex_has_values(import->cubex, metric))
            return true;
    }
    return false;
}

/* Score-P's bytes may be there whole, and once more by kind. */
static bool is_repeated(const struct import *import, const struct cube_metric *metric,
                        enum metric ours)
{
    if (ours != METRIC_BYTES_SENT && ours != METRIC_BYTES_RECEIVED)
        return is_below(import, metric, ours);
    FOR_EACH_IN (const struct cube_metric, other, import->cubex->cube->metrics)
        if (metric_for_name(other->name) == ours && cubex_has_values(import->cubex, other))
            return other != metric;
    return false;
}

/* A metric below another is a part of that, so only one at the top can be a counter. */
static struct use use_of(const struct import *import, const struct cube_metric *metric)
{
    struct use use = {import, NO_ID, 1, metric->is_inclusive};
    const struct value_type *type = value_type_named(metric->type);
    enum metric ours = metric_for_name(metric->name);
    bool is_counter =
        ours == METRIC_COUNT && metric->parent == NO_ID && term_named(metric->name) == TERM_NONE;
    if (!cubex_has_values(import->cubex, metric) || (ours == METRIC_COUNT && !is_counter))
        return use;
    if (type && is_counter) {
        use.metric = run_add_counter(import->run, metric->name, metric->unit, type->joining);
        use.is_inclusive &= type->joining == JOIN_SUM;
    }
    if (!type || (is_counter && use.metric == NO_ID)) {
        g_ptr_array_add(import->run->gaps.unused_metrics, g_strdup(metric->name));
    } else if (ours == METRIC_OMP_IDLE) {
        /* Scalasca's time includes it. It is worked out again, as for every profile. */
        use.metric = is_below(import, metric, METRIC_TIME) ? METRIC_TIME : NO_ID;
        use.sign = -1;
    } else if (!is_counter && !is_repeated(import, metric, ours)) {
        use.metric = ours;
    }
    return use;
}

static void take_row(void *data, uint32_t path, const double *amounts)
{
    const struct use *use = data;
    const struct import *import = use->import;
    const struct cube *cube = import->cubex->cube;
    uint32_t parent = g_array_index(cube->paths, struct cube_path, path).parent;
    const uint32_t *nodes = import->frame.nodes;
    for (uint32_t column = 0; nodes[path] != NO_ID && column < cube->locations->len; column++) {
        struct thread_place place = import->frame.places[column];
        struct value value = {nodes[path], place.rank, place.thread, use->metric,
                              use->sign * amounts[column]};
        if (value.amount == 0 || place.rank == NO_ID)
            continue;
        ledger_add(import->parts, place.rank, &value);
        if (!use->is_inclusive || parent == NO_ID)
            continue;
        value.node = nodes[parent];
        value.amount = -value.amount;
        ledger_add(import->parts, place.rank, &value);
    }
}

/* The events that a trace would have within one visit, at a guess. */
static struct event event_within(const struct region *region)
{
    return (struct event){.kind = region->traits & TRAIT_COLLECTIVE ? EVENT_COLLECTIVE_END
                                  : region->mpi_role == OTF2_REGION_ROLE_POINT2POINT ? EVENT_ISEND
                                                                                     : EVENT_END,
                          .bytes = UINT16_MAX};
}

static void add_use(struct run *run, const struct value *value, const struct region *region)
{
    struct region_use use = {value->rank, region->id};
    struct event event = event_within(region);
    if (value->metric == METRIC_TIME) {
        use.seconds = value->amount;
    } else {
        use.visits = (uint64_t)MIN(value->amount, 1e15);
        use.buffer_bytes =
            use.visits * (visit_buffer_bytes() + (event.kind ? event_buffer_bytes(event.kind) : 0));
        use.otf2_bytes = use.visits * (visit_otf2_bytes(region->id) +
                                       (event.kind ? event_otf2_bytes(&event) : 0));
    }
    ledger_add(run->region_uses, value->rank, &use);
}

static void add_value(struct run *run, const struct value *value)
{
    const struct node *node = calltree_node(&run->tree, value->node);
    struct rank_facts *rank = run_rank_to_fill(run, value->rank);
    bool is_time = value->metric == METRIC_TIME;
    /* A minimum that was never taken is the largest number there is. */
    bool is_unset = run_metric(run, value->metric)->joining != JOIN_SUM;
    double most = metric_is_seconds(run_metric(run, value->metric)) ? MOST_SECONDS : MOST_AMOUNT;
    if (!(value->amount > -LEAST_NEGATIVE_AMOUNT && value->amount < most)) {
        run->gaps.omitted[OMISSION_NEGATIVE] += !is_unset;
        return;
    }
    if (value->amount < LEAST_AMOUNT)
        return;
    values_add(run->profile, *value);
    rank->is_recorded = true;
    if (node->parent && (is_time || value->metric == METRIC_VISITS))
        add_use(run, value, node->region);
    if (is_time && value->thread == 0) {
        rank->seconds += value->amount;
        rank->parallel_seconds += node_is_within(node, TRAITS_STARTUP) ? 0 : value->amount;
    }
}

static bool read_values(struct import *import, GError **error)
{
    const GArray *all = import->cubex->cube->metrics;
    g_autofree struct use *uses = g_new(struct use, all->len + 1);
    g_autofree void **wanted = g_new(void *, all->len + 1);
    bool has_time = false;
    bool has_visits = false;
    for (unsigned index = 0; index < all->len; index++) {
        const struct cube_metric *metric = cube_metric_at(import->cubex->cube, index);
        uses[index] = use_of(import, metric);
        wanted[index] = uses[index].metric == NO_ID ? NULL : &uses[index];
        has_time |= uses[index].metric == METRIC_TIME;
        has_visits |= uses[index].metric == METRIC_VISITS;
        import->run->has_stored_waits |= metric_is_wait(metric_for_name(metric->name));
    }
    if (!has_time)
        return fail(error, "it has no values of a metric named time");
    import->run->gaps.lacks_visits = !has_visits;
    if (!cubex_read(import->cubex, wanted, take_row, error))
        return false;
    FOR_EACH_PAGE (page, import->parts) {
        values_join(page.rows, import->run->metrics);
        FOR_EACH_IN (const struct value, value, page.rows)
            add_value(import->run, value);
    }
    return run_recorded_ranks(import->run) || fail(error, "all its values are zero");
}

bool cube_profile_read(GBytes *file, struct run *run, GError **error)
{
    g_autoptr(Cubex) cubex = cubex_open(file, error);
    if (!cubex)
        return false;
    const struct cube *cube = cubex->cube;
    g_free(run->creator);
    run->creator = g_strdup(cube_attribute(cube, KEY_CREATOR));
    if (g_ascii_strtoull(cube_attribute(cube, KEY_VERSION), NULL, 10) > CUBE_FORMAT_VERSION)
        return fail(error, "it is from a later Waitline (%s); use that one", run->creator);
    run->is_cube = true;
    run->is_complete = !*cube_attribute(cube, KEY_INCOMPLETE);
    run->is_crowded = *cube_attribute(cube, KEY_CROWDED);
    if (*cube_attribute(cube, KEY_WINDOW))
        run->gaps.stored_window = g_strdup(cube_attribute(cube, KEY_WINDOW));
    run->lacks_some_waits = *cube_attribute(cube, KEY_LACKS_WAITS);
    g_auto(CubeFrame) frame = cube_frame_add(cube, run);
    g_autoptr(Ledger) parts = values_create();
    return read_values(&(struct import){cubex, run, frame, parts}, error);
}
