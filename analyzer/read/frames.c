#include "analyzer/read/frames.h"

#include "analyzer/graph/links.h"
#include "analyzer/read/gpu_calls.h"
#include "analyzer/read/operations.h"

enum { FIRST_FRAMES = 64, BARRIER_BITS = 28 };

struct fork {
    const struct node *node;
    uint64_t first_instance; /* it lasts until the next one's */
};

struct team_count {
    uint64_t instances;
    unsigned fork;
};

static struct cell *cell_of(struct reader *reader, const struct node *node)
{
    struct cell *cell = lookup_make(&reader->cells, node->id, sizeof *cell);
    cell->node = node;
    cell->id = node->id;
    const struct location *location = trace_location(reader->trace, reader->location);
    if (location->thread == 0 || (node->parent && !location->is_stream))
        cell->divisions = sharing_find(reader->sharing, node, location->thread);
    return cell;
}

/* `id` is the index of the region in the trace, or NO_ID. It may stand for one site. */
static struct cell *child_of(struct reader *reader, const struct cell *parent,
                             const struct region *region, uint32_t id)
{
    uint64_t key =
        pair_key(parent->id, region == reader->run->tree.after_call ? id | 1u << 31 : id);
    struct cell *cell = lookup_get(&reader->children, key);
    if (G_LIKELY(cell))
        return cell;
    const struct site *site = id == NO_ID ? NULL : reader->trace->sites->pdata[id];
    struct calltree *tree = &reader->run->tree;
    const struct node *node = calltree_child_at(tree, parent->node, region, site);
    const GPtrArray *inlined =
        region->traits & TRAIT_CALLER && region != tree->after_call
            ? g_hash_table_lookup(reader->trace->inlined, GUINT_TO_POINTER(id))
            : NULL;
    FOR_EACH (const struct region, inner, inlined)
        node = calltree_child(tree, node, inner);
    return lookup_set(&reader->children, key, cell_of(reader, node));
}

static struct frame *push(struct reader *reader, struct cell *cell, struct cell *parent,
                          const struct region *region)
{
    size_t depth = reader->top - reader->frames;
    if (G_UNLIKELY(depth + 1 == reader->frame_capacity)) {
        reader->frame_capacity *= 2;
        reader->frames = g_renew(struct frame, reader->frames, reader->frame_capacity);
    }
    reader->top = reader->frames + depth + 1;
    *reader->top = (struct frame){.cell = cell,
                                  .parent = parent,
                                  .region = region,
                                  .enter = reader->now,
                                  .last_stamp = reader->last_stamp,
                                  .first_pending = reader->pending_count};
    return reader->top;
}

static int64_t recorded_ns(const struct reader *reader)
{
    return reader->now - reader->first_time - reader->off_ns;
}

static void add_synchronisation(const struct reader *reader, int64_t enter, uint32_t node,
                                uint32_t group)
{
    if (reader->draft)
        graph_add_synchronisation(reader->draft->graph,
                                  &(struct call){enter, reader->now, node, reader->location},
                                  group);
}

static void add_part(const struct reader *reader, const struct frame *frame,
                     struct record_head header)
{
    struct collective_part *part = shuffle_add(reader->draft->numbered_parts, sizeof *part, header);
    *part = (struct collective_part){
        .head = part->head,
        .call = reader_call(reader, frame),
        .begin = frame->enter,
        .end = reader->now,
        .busy_ns = frame->children_ns,
    };
}

/* With sessions MPI may be started many times. It runs from the first start to the last end. */
static void leave_init(struct reader *reader, const struct frame *frame)
{
    if (reader->facts.init_enter == NO_TIME) {
        reader->facts.init_enter = frame->enter;
        reader->facts.init_leave = reader->now;
        reader->parallel_since = recorded_ns(reader);
    }
    reader->open_sessions++;
    reader->facts.finalize_enter = reader->parallel_until = NO_TIME;
    if (!(frame->region->traits & TRAIT_SESSION))
        add_synchronisation(reader, frame->enter, frame->cell->id, EVERYONE);
}

static void leave_finalize(struct reader *reader, const struct frame *frame)
{
    bool is_world = !(frame->region->traits & TRAIT_SESSION);
    if (is_world && reader->has_finalized)
        return;
    reader->has_finalized |= is_world;
    if (--reader->open_sessions <= 0 || is_world) {
        reader->facts.finalize_enter = frame->enter;
        reader->parallel_until = recorded_ns(reader) - (reader->now - frame->enter);
    }
    if (is_world && reader->draft)
        add_part(reader, frame, (struct record_head){0, 0, PATTERN_FINALIZE, FINALIZE_GROUP, 0});
}

static void leave_special(struct reader *reader, const struct frame *frame)
{
    unsigned traits = frame->region->traits;
    if (traits & TRAIT_INIT) {
        leave_init(reader, frame);
    } else if (traits & TRAIT_FINALIZE) {
        leave_finalize(reader, frame);
    } else if (traits & TRAIT_TEAM_BARRIER && reader->teams->len && reader->draft) {
        struct team_visit *team =
            &g_array_index(reader->teams, struct team_visit, reader->teams->len - 1);
        int64_t number = (int64_t)(team->instance << BARRIER_BITS) + team->barriers++;
        if (team->comm && team->comm->local->size > 1)
            add_part(reader, frame,
                     (struct record_head){reader->rank, 0, PATTERN_TEAM_BARRIER, team->id, number});
    }
}

/*
 * An MPI call does not wait while it runs a callback, or Waitline's own work. But in our traces a
 * call on a file leaves all its time to the file's region, which then holds its wait.
 */
static void add_interruption(struct reader *reader, const struct frame *call,
                             const struct frame *inner)
{
    if (!reader->draft || reader->now == inner->enter)
        return;
    if (reader->trace->is_ours && call->region->role == ROLE_FILE && inner->enter == call->enter &&
        inner->region && inner->region->type == TYPE_IO) {
        reader->spanning_io = reader_call(reader, inner);
        return;
    }
    struct call outer = reader_call(reader, call);
    struct inner_span *span = graph_add_edge(reader->draft->graph, &outer, EDGE_INTERRUPTION,
                                             offsetof(struct inner_span, node));
    span->end = reader->now;
    span->ns = reader->now - inner->enter;
}

static bool is_marked(const struct reader *reader, const struct frame *frame)
{
    return frame->region && !(frame->region->traits & TRAITS_FOLDED) &&
           (frame->region->type != TYPE_MPI || frame->is_silent || frame->enter == reader->now);
}

static void pop(struct reader *reader)
{
    const struct frame *frame = reader->top;
    if (reader->pending_count > frame->first_pending)
        operations_leave_call(reader, frame);
    else if (G_UNLIKELY(frame->region && frame->region->traits & TRAIT_COMPLETES))
        reader->facts.blind_wait_ns += reader->now - frame->enter - frame->children_ns;
    if (G_UNLIKELY(frame->region &&
                   frame->region->traits & (TRAIT_INIT | TRAIT_FINALIZE | TRAIT_TEAM_BARRIER)))
        leave_special(reader, frame);
    if (G_UNLIKELY(frame_is_gpu_call(frame)))
        gpu_calls_leave(reader);
    if (reader->marks_visits && is_marked(reader, frame))
        stretches_end_visit(&reader->stretches, frame->cell->id, frame->enter == reader->now);
    reader->top--;
    reader->top->children_ns += reader->now - frame->enter;
    if (G_UNLIKELY(frame_is_mpi(reader->top) || frame_is_gpu_call(reader->top)))
        add_interruption(reader, reader->top, frame);
}

/* An enter stands for several calls in a run of polls, and for none where a coroutine resumes. */
static uint64_t read_calls(const struct reader *reader, const OTF2_AttributeList *attributes,
                           struct frame *frame, struct cell *cell)
{
    uint64_t calls;
    if (OTF2_AttributeList_GetUint64(attributes, reader->trace->attributes[ATTRIBUTE_CALLS],
                                     &calls) != OTF2_SUCCESS)
        return 1;
    frame->is_merged = calls > 0;
    if (!calls) {
        cell->buffer_bytes += visit_buffer_bytes();
        cell->otf2_bytes += visit_otf2_bytes(frame->region->id);
    }
    return calls;
}

/* `attributes` may be NULL. */
static inline void enter(struct reader *reader, uint32_t index, uint64_t calls,
                         const OTF2_AttributeList *attributes)
{
    const struct region *region = reader->trace->regions->pdata[index];
    if (G_UNLIKELY(region->type == TYPE_GPU))
        gpu_calls_enter(reader);
    if (G_UNLIKELY(region->traits & TRAITS_FOLDED)) {
        push(reader, reader->top->cell, reader->top->parent, region)->index = index;
        return;
    }
    struct cell *cell = child_of(reader, reader->top->parent, region, index);
    bool is_unwound = region->traits & TRAIT_CALLER && reader->trace->is_ours;
    struct frame *frame = push(
        reader,
        G_UNLIKELY(is_unwound) ? child_of(reader, cell, reader->run->tree.after_call, index) : cell,
        cell, region);
    frame->index = index;
    if (attributes && G_UNLIKELY(OTF2_AttributeList_GetNumberOfElements(attributes)))
        calls = read_calls(reader, attributes, frame, cell);
    /* After a pause the open regions are entered again. */
    if (G_LIKELY(reader_is_in_window(reader) &&
                 (reader->now != reader->resumed_time || !cell->visits)))
        cell->visits += calls;
}

void frames_push(struct reader *reader, uint32_t index, uint64_t calls)
{
    enter(reader, index, calls, NULL);
}

void frames_pop(struct reader *reader)
{
    pop(reader);
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef id)
{
    struct reader *reader = data;
    uint32_t index = trace_region_index(reader->trace, id);
    if (G_UNLIKELY(index == NO_ID || !reader_advance(reader, ticks)))
        return OTF2_CALLBACK_INTERRUPT;
    enter(reader, index, 1, attributes);
    reader->top->position = position;
    if (G_UNLIKELY(frame_is_gpu_call(reader->top)))
        gpu_calls_take(reader, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef id)
{
    struct reader *reader = data;
    if (G_UNLIKELY(!reader_advance(reader, ticks)))
        return OTF2_CALLBACK_INTERRUPT;
    reader->top->is_silent = position == reader->top->position + 1;
    if (G_UNLIKELY(frame_is_gpu_call(reader->top)))
        gpu_calls_take(reader, attributes);
    if (G_LIKELY(reader->top->region))
        pop(reader);
    return OTF2_CALLBACK_SUCCESS;
}

static void note_fork(struct reader *reader, uint32_t team, uint64_t instance)
{
    GArray *forks = lookup_get(&reader->forks, team);
    if (!forks)
        forks = lookup_set(&reader->forks, team, g_array_new(false, false, sizeof(struct fork)));
    const struct node *node = reader->top->parent->node;
    if (!forks->len || g_array_index(forks, struct fork, forks->len - 1).node != node)
        g_array_append_vals(forks, &(struct fork){node, instance}, 1);
}

/* A worker continues the call path of the thread that forked it, and the critical path with it. */
static void join_team(struct reader *reader, const struct team_visit *team,
                      struct team_count *count)
{
    const GArray *forks = lookup_get(&reader->forks, team->id);
    while (forks && count->fork + 1 < forks->len &&
           g_array_index(forks, struct fork, count->fork + 1).first_instance <= team->instance)
        count->fork++;
    if (forks)
        push(reader, reader->top->cell,
             cell_of(reader, g_array_index(forks, struct fork, count->fork).node), NULL);
    if (!reader->draft)
        return;
    /* Just before the worker's first region, so that the two are not taken for one call. */
    struct call start = {reader->now - 1, reader->now, ROOT_NODE, reader->location};
    struct edge *fork = graph_add_edge(reader->draft->graph, &start, EDGE_FORK, sizeof *fork);
    *fork = (struct edge){
        .head = fork->head,
        .metric = METRIC_COUNT,
        .is_wait = true,
        .leave = reader->now,
        .until = reader->now,
        .source = {reader->now, reader->now, ROOT_NODE, team->comm->local->members[0]},
    };
}

/* It has the number before that of the team's first barrier. */
static void add_fork_part(const struct reader *reader, const struct team_visit *team)
{
    struct collective_part *part =
        shuffle_add(reader->draft->numbered_parts, sizeof *part,
                    (struct record_head){reader->rank, 0, PATTERN_FORK, team->id,
                                         (int64_t)(team->instance << BARRIER_BITS) - 1});
    *part = (struct collective_part){
        .head = part->head,
        .call = {reader->now, reader->now, ROOT_NODE, reader->location},
        .begin = reader->now,
        .end = reader->now,
        .is_root = team->comm->local->members[0] == reader->location,
    };
}

static OTF2_CallbackCode on_team_begin(EVENT_PARAMETERS, OTF2_CommRef id)
{
    struct reader *reader = data;
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    struct team_count *count = lookup_make(&reader->team_counts, id, sizeof *count);
    struct team_visit team = {id, trace_comm(reader->trace, id), count->instances++, 0,
                              reader->top - reader->frames};
    if (team.comm && (!team.comm->local->is_team || team.comm->local->is_self))
        team.comm = NULL;
    g_array_append_val(reader->teams, team);
    if (!team.comm)
        return OTF2_CALLBACK_SUCCESS;
    reader->facts.has_teams = true;
    if (team.comm->local->members[0] == reader->location)
        note_fork(reader, id, team.instance);
    else
        join_team(reader, &team, count);
    add_synchronisation(reader, reader->now, ROOT_NODE, id);
    if (reader->draft && graph_has_links(reader->draft->graph) && team.comm->local->size > 1)
        add_fork_part(reader, &team);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_team_end(EVENT_PARAMETERS, OTF2_CommRef id)
{
    struct reader *reader = data;
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    if (!reader->teams->len)
        return OTF2_CALLBACK_SUCCESS;
    size_t depth = g_array_index(reader->teams, struct team_visit, reader->teams->len - 1).depth;
    while ((size_t)(reader->top - reader->frames) > depth)
        pop(reader);
    g_array_set_size(reader->teams, reader->teams->len - 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_switch(EVENT_PARAMETERS, OTF2_MeasurementMode mode)
{
    struct reader *reader = data;
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    if (reader->off_since != NO_TIME)
        reader->off_ns += reader->now - reader->off_since;
    reader->off_since = mode == OTF2_MEASUREMENT_OFF ? reader->now : NO_TIME;
    if (mode == OTF2_MEASUREMENT_ON && reader->trace->is_ours)
        reader->resumed_time = reader->now;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_flush(EVENT_PARAMETERS, OTF2_TimeStamp end_ticks)
{
    struct reader *reader = data;
    if (!reader_advance(reader, ticks) && ticks > reader->last_ticks)
        return OTF2_CALLBACK_INTERRUPT;
    struct cell *cell = child_of(reader, reader->top->parent, reader->run->tree.flush, NO_ID);
    cell->visits += reader_is_in_window(reader);
    struct flush flush = {reader->location, push(reader, cell, cell, NULL)->enter, 0};
    reader_advance(reader, MIN(end_ticks, reader->trace->end_ticks));
    flush.end = reader->now;
    reader->top--;
    workers_append(reader->run->flushes, &flush);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_begin(EVENT_PARAMETERS, OTF2_StringRef name, uint32_t count,
                                          const OTF2_StringRef *arguments)
{
    ((struct reader *)data)->facts.program_string = name;
    return OUTCOME(reader_advance(data, ticks));
}

static OTF2_CallbackCode on_program_end(EVENT_PARAMETERS, int64_t status)
{
    return OUTCOME(reader_advance(data, ticks));
}

void frames_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(callbacks, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(callbacks, on_team_end);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
}

void frames_begin(struct reader *reader)
{
    if (!reader->frames) {
        reader->frame_capacity = FIRST_FRAMES;
        reader->frames = g_new(struct frame, FIRST_FRAMES);
    }
    lookup_init(&reader->children, NULL);
    lookup_init(&reader->cells, g_free);
    lookup_init(&reader->team_counts, g_free);
    reader->teams = g_array_new(false, false, sizeof(struct team_visit));
    const struct calltree *tree = &reader->run->tree;
    struct cell *root =
        cell_of(reader, trace_location(reader->trace, reader->location)->is_stream ? tree->gpus
                                                                                   : tree->root);
    reader->top = reader->frames;
    *reader->top = (struct frame){.cell = root, .parent = root};
    reader->last_ticks = 0;
    reader->last_access_stamp = 0;
    reader->spanning_io.enter = NO_TIME;
    reader->now = reader->last_stamp = reader->off_ns = reader->parallel_since = 0;
    reader->first_time = reader->resumed_time = reader->off_since = reader->parallel_until =
        NO_TIME;
    bool keeps_stretches = reader->draft && reader->draft->graph->parts & GRAPH_STRETCHES;
    reader->stretches.shuffle = keeps_stretches ? reader->draft->graph->stretches : NULL;
    reader->marks_visits =
        keeps_stretches && reader->draft->graph->parts & (GRAPH_LINKS | GRAPH_VISITS);
    reader->stretches.start = 0;
    reader->stretches.header =
        (struct record_head){.rank = reader->rank, .group = reader->location};
}

/* In a runtime of tasks, no thread need last as long as its process. */
static void widen_rank(struct reader *reader)
{
    struct rank_facts *facts = &reader->facts;
    bool is_first = facts->first_time == NO_TIME;
    int64_t first = is_first ? reader->first_time : MIN(facts->first_time, reader->first_time);
    int64_t last = MAX(facts->last_time, reader->now);
    double more = to_seconds(last - first - (is_first ? 0 : facts->last_time - facts->first_time));
    facts->seconds += more;
    facts->parallel_seconds += more;
    facts->first_time = first;
    facts->last_time = last;
}

void frames_end(struct reader *reader)
{
    while (reader->top > reader->frames)
        pop(reader);
    stretches_flush(&reader->stretches);
    lookup_deinit(&reader->children);
    lookup_deinit(&reader->team_counts);
    g_array_unref(reader->teams);
    if (reader->first_time == NO_TIME || trace_location(reader->trace, reader->location)->is_stream)
        return;
    if (trace_location(reader->trace, reader->location)->thread > 0) {
        if (!reader->trace->is_ours && reader->facts.init_enter == NO_TIME)
            widen_rank(reader);
        return;
    }
    if (reader->off_since != NO_TIME)
        reader->off_ns += reader->now - reader->off_since;
    reader->facts.first_time = reader->first_time;
    reader->facts.last_time = reader->now;
    if (reader->summaries)
        return;
    reader->facts.seconds = to_seconds(recorded_ns(reader));
    int64_t until =
        reader->parallel_until == NO_TIME ? recorded_ns(reader) : reader->parallel_until;
    reader->facts.parallel_seconds = to_seconds(MAX(until - reader->parallel_since, 0));
}
