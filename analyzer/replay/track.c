#include "analyzer/replay/track.h"

#include <math.h>

enum { SPARE_WORKS = 2 };

void track_init(struct track *track, struct yard *yard, uint32_t rank, const struct role *roles,
                int64_t begin)
{
    *track = (struct track){.shifts = lanes_add_row(&yard->lanes),
                            .saved_shares = yard->lanes.saved_shares[rank],
                            .now = begin,
                            .next_work = INT64_MAX,
                            .next_call = INT64_MAX,
                            .rank = rank,
                            .roles = roles};
}

static bool ends_before(const struct pending_call *call, const struct pending_call *other)
{
    return call->moment != other->moment ? call->moment < other->moment
                                         : call->enter > other->enter;
}

static void push_call(struct track *track, struct yard *yard, struct pending_call *call)
{
    if (G_UNLIKELY(track->call_count == track->call_capacity)) {
        track->call_capacity = 2 * track->call_capacity + 2;
        struct pending_call **calls =
            arena_take(&yard->lanes.arena, track->call_capacity * sizeof(void *));
        for (unsigned index = 0; index < track->call_count; index++)
            calls[index] = track->calls[index];
        track->calls = calls;
    }
    unsigned place = track->call_count++;
    for (; place && ends_before(call, track->calls[(place - 1) / 2]); place = (place - 1) / 2)
        track->calls[place] = track->calls[(place - 1) / 2];
    track->calls[place] = call;
    track->next_call = MIN(track->next_call, call->moment);
}

static struct pending_call *pop_call(struct track *track)
{
    struct pending_call **heap = track->calls;
    struct pending_call *first = heap[0];
    struct pending_call *last = heap[--track->call_count];
    unsigned place = 0;
    for (unsigned child; (child = 2 * place + 1) < track->call_count; place = child) {
        child += child + 1 < track->call_count && ends_before(heap[child + 1], heap[child]);
        if (!ends_before(heap[child], last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    track->next_call = track->call_count ? heap[0]->moment : INT64_MAX;
    track->latest = track->latest == first ? NULL : track->latest;
    return first;
}

static void release_call(struct yard *yard, struct pending_call *call)
{
    call->next_spare = yard->spare_calls;
    yard->spare_calls = call;
}

struct pending_call *track_call(struct track *track, struct yard *yard, const struct link *link,
                                const struct role *role)
{
    int64_t moment = moment_at(link->leave, link->leave == link->enter);
    bool is_start = link->dependence.kind == LINK_FORK;
    struct pending_call *call = track->latest;
    if (call && call->moment == moment && call->enter == link->enter) {
        call->is_start |= is_start;
        return call;
    }
    if ((call = yard->spare_calls)) {
        yard->spare_calls = call->next_spare;
    } else {
        call = arena_take(&yard->lanes.arena,
                          sizeof *call + lanes_in(yard->lanes.groups) * sizeof(double));
        yard->call_count++;
    }
    *call = (struct pending_call){moment,           link->enter,
                                  link->enter,      lanes_of_role(&yard->lanes, role)->kept,
                                  role->kept_share, is_start};
    row_fill(yard->lanes.groups, call->readies, -INFINITY);
    push_call(track, yard, call);
    return track->latest = call;
}

/* Links to one call that did not come in a row have each made it anew. */
static struct pending_call *take_call(struct track *track, struct yard *yard)
{
    struct pending_call *call = pop_call(track);
    while (track->call_count && !ends_before(call, track->calls[0])) {
        struct pending_call *twin = pop_call(track);
        call->ready = MAX(call->ready, twin->ready);
        call->is_start |= twin->is_start;
        row_raise(yard->lanes.groups, call->readies, twin->readies, yard->lanes.zeros, 0);
        release_call(yard, twin);
    }
    return call;
}

static void pass_time(struct track *track, const struct lanes *lanes, int64_t time)
{
    if (!track->saved_shares || (time = MIN(time, track->end)) <= track->now)
        return;
    row_add(lanes->groups, track->shifts, track->saved_shares, (double)(track->now - time));
    track->now = time;
}

/*
 * The shifts have already lost what the scenarios take off the whole call. Without its waiting it
 * would end `own`; after its last source it still has its cost.
 */
static void end_lanes(size_t groups, double *restrict shifts, const double *restrict readies,
                      const double *restrict kept, const double *restrict saved, double waited_ns,
                      double cost_ns)
{
    for (size_t lane = 0; lane < lanes_in(groups); lane++) {
        double share = kept[lane] * (1 - saved[lane]);
        double own = shifts[lane] - share * waited_ns;
        double others = readies[lane] + share * cost_ns;
        shifts[lane] = MAX(own, others);
    }
}

static void end_call(struct track *track, struct yard *yard)
{
    const struct lanes *lanes = &yard->lanes;
    struct pending_call *call = take_call(track, yard);
    int64_t leave = call->moment >> 1;
    pass_time(track, lanes, leave);
    if (G_UNLIKELY(call->is_start))
        row_fill(lanes->groups, track->shifts, -INFINITY);
    end_lanes(lanes->groups, track->shifts, call->readies, call->kept,
              track->saved_shares ? track->saved_shares : lanes->zeros,
              call->kept_share * (double)(call->ready - call->enter),
              call->kept_share * (double)(leave - call->ready));
    release_call(yard, call);
}

static void work_lanes(size_t groups, double *restrict shifts, const double *restrict changed,
                       const double *restrict balanced, double ns, double added_ns)
{
    for (size_t lane = 0; lane < lanes_in(groups); lane++)
        shifts[lane] += changed[lane] * ns + balanced[lane] * added_ns;
}

static void add_work(const struct track *track, const struct lanes *lanes, double *row,
                     const struct load_rows *rows, double ns, double added_ns)
{
    const double *saved = track->saved_shares;
    if (G_UNLIKELY(saved))
        for (size_t lane = 0; lane < lanes_in(lanes->groups); lane++)
            row[lane] +=
                (1 - saved[lane]) * (rows->changed[lane] * ns + rows->balanced[lane] * added_ns);
    else if (added_ns == 0)
        row_add(lanes->groups, row, rows->changed, ns);
    else
        work_lanes(lanes->groups, row, rows->changed, rows->balanced, ns, added_ns);
}

static void do_work(struct track *track, struct lanes *lanes)
{
    const struct work *work = &track->works[track->first_work++].work;
    const struct load_rows *rows = &lanes->loads[work->load];
    add_work(track, lanes, track->shifts, rows, work->ns,
             work->is_pooled ? -work->ns : work->added_ns);
    if (G_UNLIKELY(work->is_pooled)) {
        track->pooled_ns = track->pooled_ns ? track->pooled_ns : lanes_add_row(lanes);
        add_work(track, lanes, track->pooled_ns, rows, 0, (double)work->ns + work->added_ns);
    }
    track->next_work =
        track->first_work < track->work_count ? track->works[track->first_work].moment : INT64_MAX;
}

void track_advance(struct track *track, struct yard *yard, int64_t time)
{
    int64_t moment = moment_at(time, true);
    while (true) {
        if (track->next_work <= MIN(track->next_call, moment))
            do_work(track, &yard->lanes);
        else if (track->next_call <= moment)
            end_call(track, yard);
        else
            break;
    }
    pass_time(track, &yard->lanes, time);
}

void track_add_work(struct track *track, struct yard *yard, const struct work_pack *pack)
{
    track_advance(track, yard, pack->head.order - 1);
    unsigned left = track->work_count - track->first_work;
    const struct queued_work *old = track->works;
    if (left + pack->count > track->work_capacity) {
        track->work_capacity = MAX(left + pack->count + SPARE_WORKS, 3 * track->work_capacity / 2);
        track->works = arena_take(&yard->lanes.arena, track->work_capacity * sizeof *track->works);
    }
    if (left)
        memmove(track->works, old + track->first_work, left * sizeof *track->works);
    for (unsigned index = 0; index < pack->count; index++)
        track->works[left + index] = (struct queued_work){
            moment_at(pack->head.order, false) + pack->works[index].delay, pack->works[index]};
    track->first_work = 0;
    track->work_count = left + pack->count;
    track->next_work = track->works[0].moment;
}
