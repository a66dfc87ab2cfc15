#include "analyzer/read/mpi_events.h"

#include "analyzer/read/meetings.h"
#include "analyzer/read/operations.h"
#include "analyzer/read/pending.h"
#include "analyzer/read/traffic.h"
#include "analyzer/read/window_events.h"

/*
 * A call has sent or posted its messages before it runs anything else, whenever it tells of them.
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
    struct frame *top = reader->top;
    bool is_in_call = frame_is_mpi(top) && !event.count;
    event.request = request;
    reader_count_size(reader, &event);
    if (event_layouts[event.kind].fields & FIELD_TAG &&
        (event.peer = reader_world_rank(reader, event.comm, event.peer)) == NO_ID) {
        workers_add(&reader->run->tallies[TALLY_FOREIGN], 1);
        return OTF2_CALLBACK_SUCCESS;
    }
    if (is_in_call && reader->counts && reader_is_in_window(reader))
        traffic_count_message(reader, &event);
    if (event.kind == EVENT_COLLECTIVE_BEGIN)
        top->collective_begin = reader->trace->is_ours ? top->enter : reader->now;
    if (!reader->draft || event.kind == EVENT_COLLECTIVE_BEGIN)
        return OTF2_CALLBACK_SUCCESS;
    struct operation *operation = pending_next(reader);
    operation->event = event;
    operation->request = request;
    operation->stamp = take_stamp(reader, event.kind, is_in_call);
    operation->begin = CLAMP(top->collective_begin, top->enter, reader->now);
    operation->time = reader->now;
    operation->is_seen = operation->waits = operation->is_among_others = false;
    if (is_in_call)
        reader->pending_count++;
    else
        operations_take(reader, operation);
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
    GArray *sources = lookup_get(&reader->neighbours, event->comm);
    if (!sources)
        sources = lookup_set(&reader->neighbours, event->comm,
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
    if (id == trace->parameters[PARAMETER_MEETING])
        return meetings_read_parameter(reader, ticks, attributes, count);
    if (id == trace->parameters[PARAMETER_SKIPPED_EPOCHS])
        return window_events_read_parameter(reader, ticks, attributes, count);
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

void mpi_events_listen(OTF2_EvtReaderCallbacks *callbacks)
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
}
