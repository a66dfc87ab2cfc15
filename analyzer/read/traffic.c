#include "analyzer/read/traffic.h"

#include "analyzer/read/window_events.h"

void traffic_count_message(struct reader *reader, const struct event *event)
{
    struct cell *cell = reader->top->cell;
    if (event->kind == EVENT_RECV || event->kind == EVENT_IRECV)
        cell->received += event->bytes;
    if (event->kind != EVENT_SEND && event->kind != EVENT_ISEND)
        return;
    cell->sent += event->bytes;
    struct traffic *peer = lookup_make(&reader->peers, event->peer, sizeof *peer);
    *peer =
        (struct traffic){reader->rank, event->peer, peer->messages + 1, peer->bytes + event->bytes};
    reader->message_sizes[size_class(event->bytes)]++;
}

static OTF2_CallbackCode note_transfer(struct reader *reader, enum event_kind kind, uint32_t window,
                                       uint32_t peer, uint64_t put, uint64_t got)
{
    struct cell *cell = reader->top->cell;
    cell->put += reader_is_in_window(reader) ? put : 0;
    cell->got += reader_is_in_window(reader) ? got : 0;
    cell->buffer_bytes += event_buffer_bytes(kind);
    cell->otf2_bytes +=
        event_otf2_bytes(&(struct event){.kind = kind, .request = UINT16_MAX, .bytes = put + got});
    window_events_note_transfer(reader, window, peer);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_put(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                uint64_t bytes, uint64_t id)
{
    return note_transfer(data, EVENT_PUT, window, peer, bytes, 0);
}

static OTF2_CallbackCode on_get(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                uint64_t bytes, uint64_t id)
{
    return note_transfer(data, EVENT_GET, window, peer, 0, bytes);
}

static OTF2_CallbackCode on_atomic(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                   OTF2_RmaAtomicType type, uint64_t sent, uint64_t received,
                                   uint64_t id)
{
    return note_transfer(data, EVENT_ATOMIC, window, peer, sent, received);
}

void traffic_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_get);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(callbacks, on_atomic);
}

void traffic_begin_rank(struct reader *reader)
{
    lookup_init(&reader->peers, g_free);
}

void traffic_end_rank(struct reader *reader)
{
    uint64_t key;
    struct traffic *peer;
    LOOKUP_EACH (&reader->peers, key, peer)
        ledger_add(reader->run->traffic, reader->rank, peer);
    for (int class = 0; class < SIZE_CLASSES; class ++)
        workers_add(&reader->run->message_sizes[class], reader->message_sizes[class]);
    lookup_deinit(&reader->peers);
}
