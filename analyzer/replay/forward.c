#include "analyzer/replay/forward.h"

#include <math.h>

#include "analyzer/replay/track.h"
#include "runtime/support/lookup.h"

enum { LEAST_STATE_BYTES = 16 << 20, WINDOW_RECORDS = 32, FEW_TRACKS = 256 };

struct open_hub {
    int64_t ready; /* the last arrival so far, as recorded */
    uint32_t uses;
    uint32_t arrivals;
    unsigned open_arrivals; /* in the batch at hand */
    double rows[];          /* the last arrival in the replay, less `ready`; then the pooled work */
};

struct sweeper {
    const struct stage *stage;
    struct yard yard;
    struct track *tracks;
    struct lookup hubs;
    struct time_span *windows; /* by location, aligned; NULL for the whole run */
};

static struct open_hub *hub_of(struct sweeper *sweeper, uint64_t key)
{
    return lookup_make(&sweeper->hubs, key,
                       sizeof(struct open_hub) +
                           2 * lanes_in(sweeper->yard.lanes.groups) * sizeof(double));
}

static void use_hub(struct sweeper *sweeper, struct open_hub *hub, uint64_t key, uint32_t uses)
{
    if (++hub->uses == uses)
        lookup_remove(&sweeper->hubs, key);
}

static void arrive(struct sweeper *sweeper, const struct arrival *arrival)
{
    const struct lanes *lanes = &sweeper->yard.lanes;
    size_t count = lanes_in(lanes->groups);
    struct track *track = &sweeper->tracks[arrival->source];
    track_advance(track, &sweeper->yard, arrival->head.order);
    struct open_hub *hub = hub_of(sweeper, arrival->hub);
    double earlier_ns = hub->arrivals++ ? (double)(arrival->head.order - hub->ready) : INFINITY;
    for (size_t lane = 0; lane < count; lane++)
        hub->rows[lane] -= earlier_ns;
    row_raise(lanes->groups, hub->rows, track->shifts, lanes->zeros, 0);
    hub->ready = arrival->head.order;
    if (arrival->is_in_team && track->pooled_ns) {
        row_add(lanes->groups, hub->rows + count, track->pooled_ns, 1);
        row_fill(lanes->groups, track->pooled_ns, 0);
    }
    use_hub(sweeper, hub, arrival->hub, arrival->uses);
}

/* Returns false if the call lies outside its window. */
static bool cut_to_window(struct time_span window, struct link *link, int64_t *ready)
{
    if (link->leave <= window.from || link->enter >= window.until)
        return false;
    link->enter = MAX(link->enter, window.from);
    link->leave = MIN(link->leave, window.until);
    *ready = MIN(*ready, link->leave);
    return true;
}

/* The source was entered at `ready`, and in the replay `shifts` later. May return NULL. */
static struct pending_call *lead_to_call(struct sweeper *sweeper, const struct link *link,
                                         const double *shifts, int64_t ready)
{
    struct link part;
    if (G_UNLIKELY(sweeper->windows)) {
        memcpy(&part, link, link->head.size);
        link = &part;
        if (!cut_to_window(sweeper->windows[link->location], &part, &ready))
            return NULL;
    }
    const struct stage *stage = sweeper->stage;
    const struct lanes *lanes = &sweeper->yard.lanes;
    struct track *track = &sweeper->tracks[link->location];
    const struct role *role = &track->roles[run_home_node(stage->run, track->rank, link->node)];
    struct pending_call *call = track_call(track, &sweeper->yard, link, role);
    const double *drops = lanes_of_role(lanes, role)->drops[link->dependence.kind];
    call->ready = call->is_start ? ready : MAX(call->ready, ready);
    row_raise(lanes->groups, call->readies, shifts,
              link->dependence.joins_programs ? lanes->program_drops : drops,
              (double)(ready - link->leave) +
                  (double)link->dependence.hops * (double)stage->plan->latency_ns);
    return call;
}

static void follow_link(struct sweeper *sweeper, const struct link *link)
{
    struct track *source = &sweeper->tracks[link->source];
    track_advance(source, &sweeper->yard, link->head.order);
    lead_to_call(sweeper, link, source->shifts, link->head.order);
}

static void leave_hub(struct sweeper *sweeper, const struct link *link)
{
    size_t groups = sweeper->yard.lanes.groups;
    struct open_hub *hub = hub_of(sweeper, link->hub);
    struct pending_call *call =
        hub->arrivals ? lead_to_call(sweeper, link, hub->rows, hub->ready) : NULL;
    if (call && link->dependence.kind == LINK_TEAM)
        row_add(groups, call->readies, hub->rows + lanes_in(groups), 1.0 / hub->arrivals);
    use_hub(sweeper, hub, link->hub, link->source);
}

static void take(struct sweeper *sweeper, const struct record_head *record)
{
    const struct work_pack *pack = (const void *)record;
    if (record->kind == FORM_LINK)
        follow_link(sweeper, (const void *)record);
    else if (record->kind == FORM_ARRIVAL)
        arrive(sweeper, (const void *)record);
    else if (record->kind == FORM_HUB_LINK)
        leave_hub(sweeper, (const void *)record);
    else
        track_add_work(&sweeper->tracks[pack->location], &sweeper->yard, pack);
}

/* With many locations, the sweep would spend most of its time waiting for memory. */
static inline __attribute__((always_inline)) void
prefetch_for(const struct sweeper *sweeper, const struct record_head *record, bool is_near)
{
    const struct link *link = (const void *)record;
    if (record->kind == FORM_LINK || record->kind == FORM_HUB_LINK)
        track_prefetch(&sweeper->tracks[link->location], is_near);
    if (record->kind == FORM_LINK)
        track_prefetch(&sweeper->tracks[link->source], is_near);
    if (record->kind == FORM_ARRIVAL)
        track_prefetch(&sweeper->tracks[((const struct arrival *)record)->source], is_near);
}

/* The count of the records in a batch that others must follow, if this is one; else NULL. */
static unsigned *open_count_of(struct sweeper *sweeper, const struct record_head *record)
{
    const struct link *link = (const void *)record;
    if (record->kind == FORM_ARRIVAL)
        return &hub_of(sweeper, ((const struct arrival *)record)->hub)->open_arrivals;
    return link->leave == record->order
               ? &sweeper->tracks[link->location].open_links[link->enter == link->leave]
               : NULL;
}

/*
 * A call that took no time may be the very source that seems to follow it, or come after that. So
 * where records wait for each other, such calls are passed over first.
 */
enum haste { NO_HASTE, HASTE_FOR_ARRIVALS, HASTE_FOR_LINKS, HASTE_FOR_ALL };

static bool is_due(struct sweeper *sweeper, const struct record_head *record, enum haste haste)
{
    const struct link *link = (const void *)record;
    if (record->kind == FORM_HUB_LINK)
        return haste == HASTE_FOR_ALL || !hub_of(sweeper, link->hub)->open_arrivals;
    bool is_arrival = record->kind == FORM_ARRIVAL;
    const unsigned *open_links =
        sweeper->tracks[is_arrival ? ((const struct arrival *)record)->source : link->source]
            .open_links;
    return haste == HASTE_FOR_ALL ||
           (!open_links[false] &&
            (!open_links[true] || haste >= (is_arrival ? HASTE_FOR_ARRIVALS : HASTE_FOR_LINKS)));
}

/* The records have one time. A source comes after the links to the calls that end before it. */
static void take_batch(struct sweeper *sweeper, struct record_head **records, size_t count)
{
    size_t left = 0;
    for (size_t index = 0; index < count; index++) {
        struct record_head *record = records[index];
        if (record->kind == FORM_WORK) {
            take(sweeper, record);
            continue;
        }
        unsigned *open = open_count_of(sweeper, record);
        if (open)
            ++*open;
        records[left++] = record;
    }
    for (enum haste haste = NO_HASTE; left;) {
        count = left;
        left = 0;
        for (size_t index = 0; index < count; index++) {
            struct record_head *record = records[index];
            if (!is_due(sweeper, record, haste)) {
                records[left++] = record;
                continue;
            }
            unsigned *open = open_count_of(sweeper, record);
            if (open)
                --*open;
            take(sweeper, record);
        }
        haste = left < count ? NO_HASTE : haste + 1;
    }
}

static void take_window(struct sweeper *sweeper, struct record_head **records, size_t count)
{
    for (int is_near = 0; is_near < 2 && sweeper->stage->run->trace->locations->len > FEW_TRACKS;
         is_near++)
        for (size_t index = 0; index < count; index++)
            prefetch_for(sweeper, records[index], is_near);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && records[end]->order == records[first]->order)
            end++;
        if (end - first == 1)
            take(sweeper, records[first]);
        else
            take_batch(sweeper, records + first, end - first);
    }
}

static bool is_within_budget(const struct sweeper *sweeper)
{
    size_t groups = sweeper->yard.lanes.groups;
    size_t rows = sweeper->yard.call_count + sweeper->yard.lanes.row_count;
    return groups == 1 ||
           rows * lanes_in(groups) * sizeof(double) <= MAX(store_state_bytes(), LEAST_STATE_BYTES);
}

static void sweep(struct sweeper *sweeper, struct shuffle *work)
{
    struct merge merge;
    struct batch window = {0};
    graph_read_links(sweeper->stage->graph, &merge);
    merge_include(&merge, work, 0, READ_AND_KEEP);
    for (size_t calls = SIZE_MAX; merge.record;) {
        if (G_UNLIKELY(calls != sweeper->yard.call_count) && !is_within_budget(sweeper))
            break;
        calls = sweeper->yard.call_count;
        merge_take_batches(&merge, &window, WINDOW_RECORDS);
        take_window(sweeper, window.records, window.count);
    }
    batch_deinit(&window);
    merge_deinit(&merge);
}

static void find_ends(struct sweeper *sweeper, int64_t start, struct scenario *scenarios,
                      size_t count)
{
    const struct stage *stage = sweeper->stage;
    for (size_t lane = 0; lane < count; lane++)
        scenarios[lane].seconds = 0;
    FOR_EACH_IN (const struct rank_facts, rank, stage->run->ranks) {
        uint32_t location = stage->run->trace->first_locations[rank->rank];
        int64_t end = clocks_aligned(stage->graph->clocks, location, replayed_until(rank));
        struct track *track = &sweeper->tracks[location];
        track_advance(track, &sweeper->yard, end);
        for (size_t lane = 0; lane < count; lane++)
            scenarios[lane].seconds =
                MAX(scenarios[lane].seconds, ((double)(end - start) + track->shifts[lane]) / 1e9);
    }
}

bool sweep_forward(const struct stage *stage, struct shuffle *work, int64_t start,
                   struct scenario *scenarios, size_t count)
{
    const struct trace *trace = stage->run->trace;
    g_autofree struct time_span *windows = selection_is_part(&stage->run->selection)
                                               ? g_new(struct time_span, trace->locations->len)
                                               : NULL;
    struct sweeper sweeper = {stage, .windows = windows};
    lanes_init(&sweeper.yard.lanes, stage, scenarios, count);
    sweeper.tracks =
        arena_take(&sweeper.yard.lanes.arena, trace->locations->len * sizeof(struct track));
    lookup_init(&sweeper.hubs, g_free);
    for (uint32_t index = 0; index < trace->locations->len; index++) {
        const struct rank_facts *rank = run_rank(stage->run, trace_location(trace, index)->rank);
        track_init(&sweeper.tracks[index], &sweeper.yard, rank->rank,
                   stage_roles(stage, rank->rank),
                   clocks_aligned(stage->graph->clocks, index, replayed_from(rank)));
        /* What a rank loses to its cores does not slow its GPU. */
        if (trace_location(trace, index)->is_stream)
            sweeper.tracks[index].saved_shares = NULL;
        if (windows)
            windows[index] = (struct time_span){
                sweeper.tracks[index].now,
                clocks_aligned(stage->graph->clocks, index, replayed_until(rank))};
        sweeper.tracks[index].end = windows ? windows[index].until : INT64_MAX;
    }
    sweep(&sweeper, work);
    bool is_swept = is_within_budget(&sweeper);
    if (is_swept)
        find_ends(&sweeper, start, scenarios, count);
    lookup_deinit(&sweeper.hubs);
    lanes_deinit(&sweeper.yard.lanes);
    return is_swept;
}
