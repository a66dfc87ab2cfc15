/* MPI events. Those of a call are kept until it is left, and are then posted as letters. */
#include "analyzer/read/reader.h"

struct operation {
    struct event event; /* with a world rank for a message's peer */
    uint64_t request;
    int64_t stamp;
    int64_t begin;
    int64_t time;
    struct call call;
    unsigned traits; /* of the call's region */
    bool is_seen;    /* false if it fell into a pause */
    bool waits;
};

/* Its two ends may be on different threads, and so be read in either order. */
struct request {
    struct operation start;
    struct operation end;
};

struct traffic_state {
    struct summary *summary; /* NULL unless filters hid messages */
    GArray *pending;
    uint64_t message_sizes[SIZE_CLASSES];
    struct lookup comms;
    struct lookup requests;
    struct lookup neighbours;
    struct lookup peers; /* of struct traffic */
};

static const struct comm *comm_of(struct reader *reader, uint32_t id)
{
    const struct comm *comm = lookup_get(&reader->traffic->comms, id);
    if (G_UNLIKELY(!comm) && (comm = trace_comm(reader->trace, id)) && !comm->local->is_team)
        lookup_set(&reader->traffic->comms, id, (void *)comm);
    return comm && !comm->local->is_team ? comm : NULL;
}

static uint32_t world_rank(struct reader *reader, uint32_t comm_id, uint32_t peer)
{
    const struct comm *comm = comm_of(reader, comm_id);
    if (!comm)
        return NO_ID;
    const struct group *peers = comm->remote && group_index(comm->local, reader->rank) != NO_ID
                                    ? comm->remote
                                    : comm->local;
    if (peers->is_self)
        return reader->rank;
    if (peers->has_world_peers)
        return peer < reader->trace->rank_count ? peer : NO_ID;
    return peer < peers->size ? peers->members[peer] : NO_ID;
}

static unsigned doubts(const struct reader *reader, const struct event *event, bool is_send)
{
    const struct trace *trace = reader->trace;
    if (G_UNLIKELY(trace->is_ours &&
                   !trace_location(trace, trace->first_locations[event->peer])->events))
        return HALF_ALONE;
    if (G_LIKELY(!trace->hides_messages))
        return 0;
    const struct summary *summary = reader->traffic->summary;
    const struct peer_record *peer =
        summary ? summary_get(summary, RECORD_PEER, event->peer) : NULL;
    uint64_t tags = !summary  ? UINT64_MAX
                    : !peer   ? 0
                    : is_send ? peer->filtered_send_tags
                              : peer->filtered_receive_tags;
    return tags >> event->tag % 64 & 1 ? HALF_HIDDEN : 0;
}

static void post_half(const struct reader *reader, const struct operation *start,
                      const struct operation *end, bool is_send)
{
    const struct event *event = is_send ? &start->event : &end->event;
    bool is_seen = is_send ? start->is_seen : end->is_seen;
    uint32_t sender = is_send ? reader->rank : event->peer;
    struct letter header = {
        .rank = is_send ? event->peer : reader->rank,
        .kind = doubts(reader, event, is_send) | (is_seen ? 0 : HALF_UNSEEN) |
                (end->waits ? HALF_WAITS : 0) | (event->kind == EVENT_PROBED ? HALF_PROBE : 0),
        .group = mix_key(pair_key(event->comm, event->tag), sender),
        .order = start->stamp,
    };
    bool has_end = start != end && end->is_seen;
    struct half_letter *half =
        mail_post(is_send ? reader->office->sends : reader->office->receives,
                  has_end ? sizeof *half : offsetof(struct half_letter, end), header);
    half->start = start->call;
    if (!is_seen)
        half->count = MAX(event->count, 1);
    else if (!start->is_seen)
        half->start.enter = NO_TIME;
    if (has_end)
        half->end = end->call;
}

static enum pattern pattern_of(OTF2_CollectiveOp operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return PATTERN_BARRIER;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return PATTERN_BROADCAST;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return PATTERN_REDUCE;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return PATTERN_SCAN;
    default:
        return operation < OTF2_COLLECTIVE_OP_CREATE_HANDLE ? PATTERN_NXN : PATTERN_NONE;
    }
}

static void post_member(struct reader *reader, const struct operation *start,
                        const struct operation *end)
{
    const struct event *event = &end->event;
    const struct comm *comm = comm_of(reader, event->comm);
    enum pattern pattern = pattern_of(event->operation);
    if (!comm || comm_size(comm) < 2 || pattern == PATTERN_NONE)
        return;
    const GArray *sources = NULL;
    if (!end->is_seen || !start->is_seen) {
        pattern = PATTERN_UNSEEN;
    } else if (start->traits & TRAIT_NEIGHBOURHOOD) {
        pattern = PATTERN_NEIGHBOURS;
        sources = lookup_get(&reader->traffic->neighbours, event->comm);
    }
    size_t source_count = sources ? sources->len : 0;
    struct member_letter *member =
        mail_post(reader->office->own_collectives, sizeof *member + source_count * sizeof(uint32_t),
                  (struct letter){reader->rank, 0, pattern, event->comm, start->stamp});
    uint32_t index = group_index(comm->local, reader->rank);
    bool is_remote = index == NO_ID && comm->remote;
    *member = (struct member_letter){
        .letter = member->letter,
        .call = end->call,
        .begin = start == end ? end->begin : start->call.enter,
        .end = pattern == PATTERN_UNSEEN ? (int64_t)MAX(event->count, 1) : end->time,
        .index = is_remote ? group_index(comm->remote, reader->rank) : index,
        .source_count = source_count,
        .is_root = comm->remote
                       ? event->peer == OTF2_COLLECTIVE_ROOT_SELF
                       : event->peer == (comm->local->has_world_peers ? reader->rank : index),
        .sends = event->bytes > 0,
        .receives = event->received > 0,
        .is_remote = is_remote,
        .is_nonblocking = start != end,
        .start_node = start->call.node,
    };
    if (source_count)
        memcpy(member->sources, sources->data, source_count * sizeof(uint32_t));
}

static void post_request(struct reader *reader, const struct request *request)
{
    enum event_kind start = request->start.event.kind;
    enum event_kind end = request->end.event.kind;
    if (start == EVENT_ISEND && end != EVENT_CANCELLED)
        post_half(reader, &request->start, &request->end, true);
    else if (start == EVENT_IRECV_REQUEST && end == EVENT_IRECV)
        post_half(reader, &request->start, &request->end, false);
    else if (start == EVENT_ICOLLECTIVE_REQUEST && end == EVENT_ICOLLECTIVE_COMPLETE)
        post_member(reader, &request->start, &request->end);
}

static void add_to_request(struct reader *reader, const struct operation *operation, bool is_start)
{
    struct lookup *requests = &reader->traffic->requests;
    struct request *request = lookup_make(requests, operation->request, sizeof *request);
    if (is_start && request->start.event.kind)
        post_request(reader, request);
    *(is_start ? &request->start : &request->end) = *operation;
    if (request->start.event.kind && request->end.event.kind) {
        post_request(reader, request);
        lookup_remove(requests, operation->request);
    }
}

static void post_operation(struct reader *reader, const struct operation *operation)
{
    enum event_kind kind = operation->event.kind;
    if (kind == EVENT_SEND || kind == EVENT_RECV || kind == EVENT_PROBED)
        post_half(reader, operation, operation, kind == EVENT_SEND);
    else if (kind == EVENT_COLLECTIVE_END)
        post_member(reader, operation, operation);
    else
        add_to_request(reader, operation,
                       kind == EVENT_ISEND || kind == EVENT_IRECV_REQUEST ||
                           kind == EVENT_ICOLLECTIVE_REQUEST);
}

void traffic_post(struct reader *reader, const struct frame *frame)
{
    unsigned traits = frame->region->traits;
    struct operation *operations = (struct operation *)reader->traffic->pending->data;
    for (size_t index = frame->first_pending; index < reader->pending_count; index++) {
        struct operation *operation = &operations[index];
        enum event_kind kind = operation->event.kind;
        operation->call =
            (struct call){frame->enter, reader->now, frame->cell->id, reader->location};
        operation->is_seen = true;
        operation->traits = traits;
        operation->waits = kind == EVENT_SEND || kind == EVENT_ISEND_COMPLETE
                               ? traits & TRAIT_SEND_WAITS
                               : !(traits & TRAIT_POLL) || frame->is_merged;
        post_operation(reader, operation);
    }
    reader->pending_count = frame->first_pending;
}

static void count_message(struct reader *reader, const struct event *event)
{
    struct cell *cell = reader->top->cell;
    if (event->kind == EVENT_RECV || event->kind == EVENT_IRECV)
        cell->received += event->bytes;
    if (event->kind != EVENT_SEND && event->kind != EVENT_ISEND)
        return;
    cell->sent += event->bytes;
    struct traffic *peer = lookup_make(&reader->traffic->peers, event->peer, sizeof *peer);
    *peer =
        (struct traffic){reader->rank, event->peer, peer->messages + 1, peer->bytes + event->bytes};
    reader->traffic->message_sizes[size_class(event->bytes)]++;
}

/* A call has sent or posted its messages before it runs anything else, whenever it tells of them.
 */
static inline int64_t take_stamp(struct reader *reader, enum event_kind kind, bool is_in_call)
{
    struct frame *top = reader->top;
    bool is_start = kind == EVENT_SEND || kind == EVENT_ISEND || kind == EVENT_IRECV_REQUEST;
    bool is_early = is_in_call && (kind == EVENT_RECV || (is_start && top->children_ns));
    int64_t stamp = is_early ? MAX(top->enter * STAMPS_PER_NS, top->last_stamp + 1)
                             : MAX(reader->now * STAMPS_PER_NS, reader->last_stamp + 1);
    if (is_early || !top->children_ns)
        top->last_stamp = stamp;
    reader->last_stamp = MAX(reader->last_stamp, stamp);
    return stamp;
}

/* An event outside any MPI call is one that fell into a pause, and was written after it. */
static inline OTF2_CallbackCode note(struct reader *reader, uint64_t ticks, struct event event,
                                     uint64_t request)
{
    if (G_UNLIKELY(!reader_advance(reader, ticks)))
        return OTF2_CALLBACK_INTERRUPT;
    struct traffic_state *traffic = reader->traffic;
    struct frame *top = reader->top;
    bool is_in_call = frame_is_mpi(top) && !event.count;
    if (!reader->job->summaries) {
        event.request = request;
        top->cell->buffer_bytes += event_buffer_bytes(event.kind);
        top->cell->otf2_bytes += event_otf2_bytes(&event);
    }
    if (event_layouts[event.kind].fields & FIELD_TAG &&
        (event.peer = world_rank(reader, event.comm, event.peer)) == NO_ID) {
        analysis_count(reader->analysis, TALLY_FOREIGN, 1);
        return OTF2_CALLBACK_SUCCESS;
    }
    if (is_in_call && !reader->job->summaries)
        count_message(reader, &event);
    if (event.kind == EVENT_COLLECTIVE_BEGIN)
        top->collective_begin = reader->trace->is_ours ? top->enter : reader->now;
    if (!reader->office || event.kind == EVENT_COLLECTIVE_BEGIN)
        return OTF2_CALLBACK_SUCCESS;
    if (reader->pending_count == traffic->pending->len)
        g_array_set_size(traffic->pending, reader->pending_count + 1);
    struct operation *operation =
        &g_array_index(traffic->pending, struct operation, reader->pending_count);
    operation->event = event;
    operation->request = request;
    operation->stamp = take_stamp(reader, event.kind, is_in_call);
    operation->begin = CLAMP(top->collective_begin, top->enter, reader->now);
    operation->time = reader->now;
    operation->is_seen = operation->waits = false;
    if (is_in_call)
        reader->pending_count++;
    else
        post_operation(reader, operation);
    return OTF2_CALLBACK_SUCCESS;
}

#define MESSAGE_PARAMETERS uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes
#define MESSAGE(name) \
    ((struct event){.kind = EVENT_##name, .comm = comm, .peer = peer, .tag = tag, .bytes = bytes})
#define COLLECTIVE_PARAMETERS \
    OTF2_CollectiveOp operation, OTF2_CommRef comm, uint32_t root, uint64_t sent, uint64_t received
#define COLLECTIVE(name)                    \
    ((struct event){.kind = EVENT_##name,   \
                    .comm = comm,           \
                    .peer = root,           \
                    .operation = operation, \
                    .bytes = sent,          \
                    .received = received})

static OTF2_CallbackCode on_send(EVENT_PARAMETERS, MESSAGE_PARAMETERS)
{
    return note(data, ticks, MESSAGE(SEND), 0);
}

static OTF2_CallbackCode on_recv(EVENT_PARAMETERS, MESSAGE_PARAMETERS)
{
    return note(data, ticks, MESSAGE(RECV), 0);
}

static OTF2_CallbackCode on_isend(EVENT_PARAMETERS, MESSAGE_PARAMETERS, uint64_t request)
{
    return note(data, ticks, MESSAGE(ISEND), request);
}

static OTF2_CallbackCode on_irecv(EVENT_PARAMETERS, MESSAGE_PARAMETERS, uint64_t request)
{
    return note(data, ticks, MESSAGE(IRECV), request);
}

static OTF2_CallbackCode on_isend_complete(EVENT_PARAMETERS, uint64_t request)
{
    return note(data, ticks, (struct event){.kind = EVENT_ISEND_COMPLETE}, request);
}

static OTF2_CallbackCode on_irecv_request(EVENT_PARAMETERS, uint64_t request)
{
    return note(data, ticks, (struct event){.kind = EVENT_IRECV_REQUEST}, request);
}

static OTF2_CallbackCode on_cancelled(EVENT_PARAMETERS, uint64_t request)
{
    return note(data, ticks, (struct event){.kind = EVENT_CANCELLED}, request);
}

static OTF2_CallbackCode on_collective_begin(EVENT_PARAMETERS)
{
    return note(data, ticks, (struct event){.kind = EVENT_COLLECTIVE_BEGIN}, 0);
}

static OTF2_CallbackCode on_collective_end(EVENT_PARAMETERS, COLLECTIVE_PARAMETERS)
{
    return note(data, ticks, COLLECTIVE(COLLECTIVE_END), 0);
}

static OTF2_CallbackCode on_icollective_request(EVENT_PARAMETERS, uint64_t request)
{
    return note(data, ticks, (struct event){.kind = EVENT_ICOLLECTIVE_REQUEST}, request);
}

static OTF2_CallbackCode on_icollective_complete(EVENT_PARAMETERS, COLLECTIVE_PARAMETERS,
                                                 uint64_t request)
{
    return note(data, ticks, COLLECTIVE(ICOLLECTIVE_COMPLETE), request);
}

static void add_neighbour(struct reader *reader, const struct event *event)
{
    GArray *sources = lookup_get(&reader->traffic->neighbours, event->comm);
    if (!sources)
        sources = lookup_set(&reader->traffic->neighbours, event->comm,
                             g_array_new(false, false, sizeof(uint32_t)));
    g_array_append_val(sources, event->peer);
}

static OTF2_CallbackCode on_parameter(EVENT_PARAMETERS, OTF2_ParameterRef id, uint64_t count)
{
    static const enum event_kind kinds[PARAMETER_COUNT] = {
        [PARAMETER_PROBED] = EVENT_PROBED,
        [PARAMETER_NEIGHBOUR] = EVENT_NEIGHBOUR,
        [PARAMETER_SKIPPED_SENDS] = EVENT_SEND,
        [PARAMETER_SKIPPED_RECEIVES] = EVENT_RECV,
        [PARAMETER_SKIPPED_COLLECTIVES] = EVENT_COLLECTIVE_END,
    };
    struct reader *reader = data;
    const struct trace *trace = reader->trace;
    struct event event = {.kind = EVENT_END};
    for (int parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        if (trace->parameters[parameter] == id)
            event = (struct event){.kind = kinds[parameter],
                                   .count = parameter >= PARAMETER_SKIPPED_SENDS ? count : 0};
    if (event.kind == EVENT_END)
        return OTF2_CALLBACK_SUCCESS;
    OTF2_AttributeList_GetCommRef(attributes, trace->attributes[ATTRIBUTE_COMM], &event.comm);
    OTF2_AttributeList_GetUint32(attributes, trace->attributes[ATTRIBUTE_PEER], &event.peer);
    OTF2_AttributeList_GetUint32(attributes, trace->attributes[ATTRIBUTE_TAG], &event.tag);
    if (event.kind != EVENT_NEIGHBOUR)
        return note(reader, ticks, event, 0);
    add_neighbour(reader, &event);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode note_transfer(struct reader *reader, enum event_kind kind, uint64_t put,
                                       uint64_t got)
{
    struct cell *cell = reader->top->cell;
    cell->put += put;
    cell->got += got;
    cell->buffer_bytes += event_buffer_bytes(kind);
    cell->otf2_bytes +=
        event_otf2_bytes(&(struct event){.kind = kind, .request = UINT16_MAX, .bytes = put + got});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_put(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                uint64_t bytes, uint64_t id)
{
    return note_transfer(data, EVENT_PUT, bytes, 0);
}

static OTF2_CallbackCode on_get(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                uint64_t bytes, uint64_t id)
{
    return note_transfer(data, EVENT_GET, 0, bytes);
}

static OTF2_CallbackCode on_atomic(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                   OTF2_RmaAtomicType type, uint64_t sent, uint64_t received,
                                   uint64_t id)
{
    return note_transfer(data, EVENT_ATOMIC, sent, received);
}

void traffic_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_recv);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_isend_complete);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_irecv_request);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks,
                                                                    on_icollective_request);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks,
                                                                     on_icollective_complete);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_parameter);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_get);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(callbacks, on_atomic);
}

void traffic_begin_rank(struct reader *reader)
{
    struct traffic_state *traffic = reader->traffic = g_new0(struct traffic_state, 1);
    if (reader->trace->hides_messages && reader->job->summaries)
        traffic->summary = summaries_load(reader->job->summaries, reader->rank);
    traffic->pending = g_array_new(false, true, sizeof(struct operation));
    lookup_init(&traffic->comms, NULL);
    lookup_init(&traffic->requests, g_free);
    lookup_init(&traffic->neighbours, (GDestroyNotify)g_array_unref);
    lookup_init(&traffic->peers, g_free);
}

void traffic_end_rank(struct reader *reader)
{
    struct traffic_state *traffic = reader->traffic;
    uint64_t key;
    struct request *request;
    LOOKUP_EACH (&traffic->requests, key, request) {
        if (request->end.event.kind == EVENT_IRECV && !request->start.event.kind)
            request->start =
                (struct operation){.event.kind = EVENT_IRECV_REQUEST, .stamp = request->end.stamp};
        post_request(reader, request);
    }
    struct traffic *peer;
    LOOKUP_EACH (&traffic->peers, key, peer)
        analysis_append(reader->analysis, reader->analysis->traffic, peer);
    for (int class = 0; class < SIZE_CLASSES; class ++)
        __atomic_add_fetch(&reader->analysis->message_sizes[class], traffic->message_sizes[class],
                           __ATOMIC_RELAXED);
    summary_destroy(traffic->summary);
    g_array_unref(traffic->pending);
    lookup_deinit(&traffic->comms);
    lookup_deinit(&traffic->requests);
    lookup_deinit(&traffic->neighbours);
    lookup_deinit(&traffic->peers);
    g_free(traffic);
}
