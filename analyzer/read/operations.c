#include "analyzer/read/operations.h"

#include "analyzer/read/ends.h"
#include "analyzer/read/meetings.h"
#include "analyzer/read/window_events.h"

/* Its two ends may be on different threads, and so be read in either order. */
struct request {
    struct operation start;
    struct operation end;
};

static void finish_request(struct reader *reader, const struct request *request)
{
    enum event_kind start = request->start.event.kind;
    enum event_kind end = request->end.event.kind;
    if (start == EVENT_ISEND && end != EVENT_CANCELLED)
        ends_add_message(reader, &request->start, &request->end, true);
    else if (start == EVENT_IRECV_REQUEST && end == EVENT_IRECV)
        ends_add_message(reader, &request->start, &request->end, false);
    else if (start == EVENT_ICOLLECTIVE_REQUEST && end == EVENT_ICOLLECTIVE_COMPLETE)
        ends_add_collective(reader, &request->start, &request->end);
}

static void add_to_request(struct reader *reader, const struct operation *operation, bool is_start)
{
    struct lookup *requests = &reader->requests;
    struct request *request = lookup_make(requests, operation->request, sizeof *request);
    if (is_start && request->start.event.kind)
        finish_request(reader, request);
    *(is_start ? &request->start : &request->end) = *operation;
    if (request->start.event.kind && request->end.event.kind) {
        finish_request(reader, request);
        lookup_remove(requests, operation->request);
    }
}

void operations_take(struct reader *reader, const struct operation *operation)
{
    enum event_kind kind = operation->event.kind;
    if (kind == EVENT_SEND || kind == EVENT_RECV || kind == EVENT_PROBED)
        ends_add_message(reader, operation, operation, kind == EVENT_SEND);
    else if (kind == EVENT_COLLECTIVE_END)
        ends_add_collective(reader, operation, operation);
    else if (G_UNLIKELY(kind == EVENT_MEETING))
        meetings_add(reader, operation);
    else if (G_UNLIKELY(kind >= EVENT_WINDOW_CREATE))
        window_events_add(reader, operation);
    else
        add_to_request(reader, operation,
                       kind == EVENT_ISEND || kind == EVENT_IRECV_REQUEST ||
                           kind == EVENT_ICOLLECTIVE_REQUEST);
}

void operations_leave_call(struct reader *reader, const struct frame *frame)
{
    unsigned traits = frame->region->traits;
    struct operation *operations = (struct operation *)reader->pending->data;
    for (size_t index = frame->first_pending; index < reader->pending_count; index++) {
        struct operation *operation = &operations[index];
        enum event_kind kind = operation->event.kind;
        operation->call = reader_call(reader, frame);
        operation->is_seen = true;
        operation->traits = traits;
        operation->role = frame->region->role;
        operation->is_among_others = reader->pending_count - frame->first_pending > 1;
        operation->waits = kind == EVENT_SEND || kind == EVENT_ISEND_COMPLETE
                               ? traits & TRAIT_SEND_WAITS
                               : !(traits & TRAIT_POLL) || frame->is_merged;
        operations_take(reader, operation);
    }
    reader->pending_count = frame->first_pending;
}

void operations_begin_rank(struct reader *reader)
{
    if (reader->trace->hides_messages && reader->summaries)
        reader->summary = summaries_load(reader->summaries, reader->rank);
    reader->pending = g_array_new(false, true, sizeof(struct operation));
    lookup_init(&reader->comms, NULL);
    lookup_init(&reader->requests, g_free);
    lookup_init(&reader->open_epochs, g_free);
    lookup_init(&reader->neighbours, (GDestroyNotify)g_array_unref);
}

void operations_end_rank(struct reader *reader)
{
    uint64_t key;
    struct request *request;
    LOOKUP_EACH (&reader->requests, key, request) {
        if (request->end.event.kind == EVENT_IRECV && !request->start.event.kind)
            request->start =
                (struct operation){.event.kind = EVENT_IRECV_REQUEST, .stamp = request->end.stamp};
        finish_request(reader, request);
    }
    summary_destroy(reader->summary);
    g_array_unref(reader->pending);
    lookup_deinit(&reader->comms);
    lookup_deinit(&reader->requests);
    lookup_deinit(&reader->open_epochs);
    lookup_deinit(&reader->neighbours);
}
