#include "runtime/writer/operations.h"

#include "runtime/format/conventions.h"
#include "runtime/format/groups.h"

static bool is_on_window(enum event_kind kind)
{
    return (kind >= EVENT_WINDOW_CREATE && kind <= EVENT_TRANSFER_COMPLETE) ||
           (kind >= EVENT_FENCE_END && kind <= EVENT_WINDOW_FLUSH);
}

static bool has_peer(const struct event *event)
{
    if (event->kind == EVENT_COLLECTIVE_END || event->kind == EVENT_ICOLLECTIVE_COMPLETE)
        return event->peer < OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    if (event->kind >= EVENT_WINDOW_LOCK && event->kind <= EVENT_WINDOW_FLUSH)
        return event->peer != ALL_PEERS;
    return event_layouts[event->kind].fields & FIELD_PEER;
}

static bool is_sound(const struct summary *summary, const struct event *event)
{
    unsigned fields = event_layouts[event->kind].fields;
    if (!(fields & FIELD_COMM))
        return true;
    if (event->kind == EVENT_IO_BEGIN || event->kind == EVENT_IO_COMPLETE)
        return summary_get(summary, RECORD_FILE, event->file) != NULL;
    if ((event->kind == EVENT_EPOCH || event->kind == EVENT_SKIPPED_EPOCHS) &&
        !summary_get(summary, RECORD_GROUP, event->group))
        return false;
    uint32_t comm_id = event->comm;
    if (is_on_window(event->kind)) {
        const struct window_record *window = summary_get(summary, RECORD_WINDOW, event->window);
        comm_id = window ? window->comm : NO_ID;
    }
    const struct comm_record *comm = summary_get(summary, RECORD_COMM, comm_id);
    const struct group_record *peers = comm ? summary_peers(summary, comm) : NULL;
    uint32_t peer = has_peer(event) ? event->peer : 0;
    /* A shared group is read only when the ranks are merged. */
    return peers &&
           (peers->form == GROUP_SHARED ? peer < peers->size
                                        : summary_world_rank(summary, comm, peer) != NO_ID);
}

static void write_parameter(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes, uint64_t ticks,
                            const struct event *event, OTF2_ParameterRef parameter)
{
    OTF2_AttributeList_AddCommRef(attributes, ATTRIBUTE_COMM, event->comm);
    OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_PEER, event->peer);
    OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_TAG, event->tag);
    bool has_count = event_layouts[event->kind].fields & FIELD_COUNT;
    OTF2_EvtWriter_ParameterUnsignedInt(writer, attributes, ticks, parameter,
                                        has_count ? event->count : 1);
}

#define WRITE(record, ...) OTF2_EvtWriter_##record(writer, NULL, ticks, ##__VA_ARGS__)

static bool write_synchronisation(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,
                                  uint64_t ticks, const struct event *event)
{
    switch (event->kind) {
    case EVENT_MEETING:
        /* Not a collective with CREATE_HANDLE, as Score-P has it: Scalasca 2.5 stops at those. */
        OTF2_AttributeList_AddCommRef(attributes, ATTRIBUTE_COMM, event->comm);
        OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_TAG, event->series);
        OTF2_EvtWriter_ParameterUnsignedInt(writer, attributes, ticks, PARAMETER_MEETING,
                                            event->count);
        break;
    case EVENT_FENCE_BEGIN:
        WRITE(RmaCollectiveBegin);
        break;
    case EVENT_FENCE_END:
        OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_NUMBER, event->count);
        OTF2_EvtWriter_RmaCollectiveEnd(writer, attributes, ticks, OTF2_COLLECTIVE_OP_BARRIER,
                                        OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY,
                                        event->window, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
        break;
    case EVENT_EPOCH:
        WRITE(RmaGroupSync, event->operation, event->window, event->group);
        break;
    case EVENT_SKIPPED_EPOCHS:
        OTF2_AttributeList_AddRmaWinRef(attributes, ATTRIBUTE_WINDOW, event->window);
        OTF2_AttributeList_AddGroupRef(attributes, ATTRIBUTE_GROUP, event->group);
        OTF2_EvtWriter_ParameterUnsignedInt(writer, attributes, ticks, PARAMETER_SKIPPED_EPOCHS,
                                            event->count);
        break;
    case EVENT_WINDOW_LOCK:
        WRITE(RmaRequestLock, event->window, event->peer, 0, event->operation);
        break;
    case EVENT_WINDOW_UNLOCK:
        WRITE(RmaReleaseLock, event->window, event->peer, 0);
        break;
    case EVENT_WINDOW_FLUSH:
        WRITE(RmaSync, event->window, event->peer, OTF2_RMA_SYNC_TYPE_MEMORY);
        break;
    case EVENT_LOCK_ACQUIRE:
        WRITE(ThreadAcquireLock, OTF2_PARADIGM_OPENMP, event->lock, event->acquisition);
        break;
    case EVENT_LOCK_RELEASE:
        WRITE(ThreadReleaseLock, OTF2_PARADIGM_OPENMP, event->lock, event->acquisition);
        break;
    default:
        return false;
    }
    return true;
}

bool operation_write(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes, uint64_t ticks,
                     const struct summary *summary, const struct event *event)
{
    if (!is_sound(summary, event))
        return false;
    switch (event->kind) {
    case EVENT_SEND:
        WRITE(MpiSend, event->peer, event->comm, event->tag, event->bytes);
        break;
    case EVENT_RECV:
        WRITE(MpiRecv, event->peer, event->comm, event->tag, event->bytes);
        break;
    case EVENT_ISEND:
        WRITE(MpiIsend, event->peer, event->comm, event->tag, event->bytes, event->request);
        break;
    case EVENT_ISEND_COMPLETE:
        WRITE(MpiIsendComplete, event->request);
        break;
    case EVENT_IRECV_REQUEST:
        WRITE(MpiIrecvRequest, event->request);
        break;
    case EVENT_IRECV:
        WRITE(MpiIrecv, event->peer, event->comm, event->tag, event->bytes, event->request);
        break;
    case EVENT_CANCELLED:
        WRITE(MpiRequestCancelled, event->request);
        break;
    case EVENT_COLLECTIVE_BEGIN:
        WRITE(MpiCollectiveBegin);
        break;
    case EVENT_COLLECTIVE_END:
        WRITE(MpiCollectiveEnd, event->operation, event->comm, event->peer, event->bytes,
              event->received);
        break;
    case EVENT_ICOLLECTIVE_REQUEST:
        WRITE(NonBlockingCollectiveRequest, event->request);
        break;
    case EVENT_ICOLLECTIVE_COMPLETE:
        WRITE(NonBlockingCollectiveComplete, event->operation, event->comm, event->peer,
              event->bytes, event->received, event->request);
        break;
    case EVENT_PROBED:
        write_parameter(writer, attributes, ticks, event, PARAMETER_PROBED);
        break;
    case EVENT_NEIGHBOUR:
        write_parameter(writer, attributes, ticks, event, PARAMETER_NEIGHBOUR);
        break;
    case EVENT_SKIPPED_SENDS:
        write_parameter(writer, attributes, ticks, event, PARAMETER_SKIPPED_SENDS);
        break;
    case EVENT_SKIPPED_RECEIVES:
        write_parameter(writer, attributes, ticks, event, PARAMETER_SKIPPED_RECEIVES);
        break;
    case EVENT_SKIPPED_COLLECTIVES:
        write_parameter(writer, attributes, ticks, event, PARAMETER_SKIPPED_COLLECTIVES);
        break;
    case EVENT_WINDOW_CREATE:
        WRITE(RmaWinCreate, event->window);
        break;
    case EVENT_WINDOW_DESTROY:
        WRITE(RmaWinDestroy, event->window);
        break;
    case EVENT_PUT:
        WRITE(RmaPut, event->window, event->peer, event->bytes, event->request);
        break;
    case EVENT_GET:
        WRITE(RmaGet, event->window, event->peer, event->bytes, event->request);
        break;
    case EVENT_ATOMIC:
        WRITE(RmaAtomic, event->window, event->peer, event->operation, event->bytes,
              event->received, event->request);
        break;
    case EVENT_TRANSFER_COMPLETE:
        WRITE(RmaOpCompleteNonBlocking, event->window, event->request);
        break;
    case EVENT_IO_BEGIN:
        WRITE(IoOperationBegin, event->file, event->operation, OTF2_IO_OPERATION_FLAG_NONE,
              event->bytes, 0);
        break;
    case EVENT_IO_COMPLETE:
        WRITE(IoOperationComplete, event->file, event->bytes, 0);
        break;
    default:
        return write_synchronisation(writer, attributes, ticks, event);
    }
    return true;
}
