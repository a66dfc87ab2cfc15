#include "runtime/writer/gpu_events.h"

#include "runtime/format/conventions.h"
#include "runtime/format/gpu_conventions.h"
#include "runtime/support/lookup.h"

enum { HOST_MEMBER = 0 }; /* of the window's group; the rank's streams follow */

/* A kernel or a copy. All of a rank's are sorted in memory, so the rest stays in its chunk. */
struct piece {
    uint64_t start_ns;
    const uint32_t *fields;
};

struct gpu_trace {
    struct summary *summary;
    OTF2_AttributeList *attributes;
    GArray *launches;       /* sorted: those that have work */
    GHashTable *by_context; /* a stream's location + 1, by its context and its number */
    GHashTable *by_number;  /* the same by its number; 0 if several have that */
    double ticks_per_ns;
    uint64_t end_ticks;
    uint32_t window;
};

static double ticks_per_ns(const struct summary *summary)
{
    const GPtrArray *records = summary->records[RECORD_GPU];
    const struct gpu_record *gpu = records->len ? records->pdata[0] : NULL;
    return (gpu ? ticks_per_second(summary->process->start, gpu->readings[gpu->latest])
                : summary_ticks_per_second(summary)) /
           1e9;
}

static uint64_t scale(uint64_t ns, double rate)
{
    return (uint64_t)MIN((double)ns * rate + 0.5, 0x1p62);
}

void gpu_close_profile(struct summary *summary)
{
    FOR_EACH (struct gpu_work_record, work, summary->records[RECORD_GPU_WORK])
        work->ticks = scale(work->ns, ticks_per_ns(summary));
}

/* One line for the whole run, so that no order changes. It ends with the rank's trace. */
static uint64_t ticks_at(const struct gpu_trace *trace, uint64_t ns)
{
    struct clock_reading start = trace->summary->process->start;
    uint64_t ticks = scale(MAX(ns, start.steady_ns) - start.steady_ns, trace->ticks_per_ns);
    return start.ticks + MIN(ticks, trace->end_ticks - start.ticks);
}

static struct event event_of(const struct piece *piece)
{
    struct event event = {.kind = EVENT_GPU_WORK};
    event_decode_fields(piece->fields, &event);
    return event;
}

/* NULL if the event makes no sense. */
static const struct gpu_work_record *work_of(const struct summary *summary,
                                             const struct event *event)
{
    const struct gpu_work_record *work = summary_get(summary, RECORD_GPU_WORK, event->work);
    bool is_sound = event->kind == EVENT_GPU_WORK && event->start_ns <= event->end_ns && work &&
                    summary_get(summary, RECORD_GPU_STREAM, work->stream) &&
                    (work->kind != GPU_KERNEL || summary_get(summary, RECORD_REGION, work->region));
    return is_sound ? work : NULL;
}

static void add_piece(GHashTable *streams, uint32_t stream, struct piece piece)
{
    GArray *pieces = g_hash_table_lookup(streams, GUINT_TO_POINTER(stream));
    if (!pieces) {
        pieces = g_array_new(false, false, sizeof piece);
        g_hash_table_insert(streams, GUINT_TO_POINTER(stream), pieces);
    }
    g_array_append_val(pieces, piece);
}

/* Fills `streams` with the pieces of each. Returns false if events were lost. */
static bool gather(struct gpu_trace *trace, const struct chunks *chunks, GHashTable *streams)
{
    const struct summary *summary = trace->summary;
    struct event_reader reader = event_reader_start(chunks, GPU_CHUNK_THREAD);
    struct event event = {0};
    while (event_reader_next(&reader, &event)) {
        const struct gpu_work_record *work = work_of(summary, &event);
        if (!work)
            return false;
        if (ticks_at(trace, event.start_ns) >= trace->end_ticks)
            continue;
        add_piece(streams, work->stream,
                  (struct piece){event.start_ns, reader.word - event_words(event.kind) + 1});
        g_array_append_val(trace->launches, event.launch);
    }
    bool is_whole = !reader.is_damaged;
    FOR_EACH (const struct gpu_record, gpu, summary->records[RECORD_GPU])
        is_whole &= reader.next_sequence >= gpu->chunks;
    return is_whole;
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *first = left;
    const struct piece *second = right;
    return first->start_ns != second->start_ns
               ? COMPARE(first->start_ns, second->start_ns)
               : COMPARE(event_of(first).end_ns, event_of(second).end_ns);
}

static int compare_launches(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void write_piece(struct gpu_trace *trace, OTF2_EvtWriter *writer, uint32_t own_member,
                        const struct event *event)
{
    const struct gpu_work_record *work = summary_get(trace->summary, RECORD_GPU_WORK, event->work);
    uint64_t start = ticks_at(trace, event->start_ns);
    uint64_t end = ticks_at(trace, event->end_ns);
    OTF2_AttributeList *attributes = trace->attributes;
    OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_COUNT + GPU_LAUNCH, event->launch);
    if (work->kind == GPU_KERNEL) {
        OTF2_EvtWriter_Enter(writer, attributes, start, work->region);
        OTF2_EvtWriter_Leave(writer, NULL, end, work->region);
        return;
    }
    if (work->kind == GPU_COPY_TO_HOST)
        OTF2_EvtWriter_RmaPut(writer, attributes, start, trace->window, HOST_MEMBER, event->bytes,
                              event->launch);
    else
        OTF2_EvtWriter_RmaGet(writer, attributes, start, trace->window,
                              work->kind == GPU_COPY_TO_DEVICE ? HOST_MEMBER : own_member,
                              event->bytes, event->launch);
    OTF2_EvtWriter_RmaOpCompleteBlocking(writer, NULL, end, trace->window, event->launch);
}

/* Writes each piece that overlaps none before it on this lane, and leaves the others. */
static void write_lane(struct gpu_trace *trace, OTF2_Archive *archive, GArray *pieces,
                       struct gpu_location_record location)
{
    uint32_t index = trace->summary->records[RECORD_GPU_LOCATION]->len;
    OTF2_EvtWriter *writer =
        OTF2_Archive_GetEvtWriter(archive, gpu_location_id(trace->summary, index));
    uint64_t free_ns = 0;
    unsigned left = 0;
    FOR_EACH_IN (const struct piece, piece, pieces) {
        if (piece->start_ns < free_ns) {
            g_array_index(pieces, struct piece, left++) = *piece;
            continue;
        }
        struct event event = event_of(piece);
        write_piece(trace, writer, HOST_MEMBER + 1 + index, &event);
        free_ns = event.end_ns;
    }
    g_array_set_size(pieces, left);
    OTF2_EvtWriter_GetNumberOfEvents(writer, &location.events);
    OTF2_Archive_CloseEvtWriter(archive, writer);
    summary_add(trace->summary, RECORD_GPU_LOCATION, &location, sizeof location, NULL, 0);
}

static void write_stream(struct gpu_trace *trace, OTF2_Archive *archive,
                         const struct gpu_stream_record *stream, GArray *pieces)
{
    void *location = GSIZE_TO_POINTER(
        gpu_location_id(trace->summary, trace->summary->records[RECORD_GPU_LOCATION]->len) + 1);
    void *number = GUINT_TO_POINTER(stream->number);
    g_hash_table_insert(trace->by_context,
                        GSIZE_TO_POINTER(pair_key(stream->context, stream->number)), location);
    g_hash_table_insert(trace->by_number, number,
                        g_hash_table_contains(trace->by_number, number) ? NULL : location);
    g_array_sort(pieces, compare_pieces);
    for (uint32_t lane = 0; pieces->len && lane < MOST_GPU_LANES; lane++)
        write_lane(trace, archive, pieces,
                   (struct gpu_location_record){.stream = stream->id, .lane = lane});
    FOR_EACH (struct gpu_record, gpu, trace->summary->records[RECORD_GPU])
        gpu->dropped += pieces->len;
}

struct gpu_trace *gpu_trace_write(struct summary *summary, const struct chunks *chunks,
                                  OTF2_Archive *archive)
{
    struct gpu_trace *trace = g_new(struct gpu_trace, 1);
    *trace = (struct gpu_trace){
        .summary = summary,
        .attributes = OTF2_AttributeList_New(),
        .launches = g_array_new(false, false, sizeof(uint32_t)),
        .by_context = g_hash_table_new(lookup_hash, NULL),
        .by_number = g_hash_table_new(NULL, NULL),
        .ticks_per_ns = ticks_per_ns(summary),
        .end_ticks = trace_end_ticks(summary),
        .window = gpu_window_id(summary),
    };
    g_ptr_array_set_size(summary->records[RECORD_GPU_LOCATION], 0);
    if (!summary->records[RECORD_GPU]->len || !summary->records[RECORD_THREAD]->len)
        return trace;
    g_autoptr(GHashTable) streams =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    /* The events of a rank that runs on may be newer than its records. */
    if (!gather(trace, chunks, streams) &&
        !(summary->process->flags &
          (PROCESS_RUNNING | PROCESS_SEEN_FROM_AFAR | PROCESS_WINDOW_CLOSED)))
        summary->process->flags |= PROCESS_EVENTS_LOST;
    g_array_sort(trace->launches, compare_launches);
    FOR_EACH (const struct gpu_stream_record, stream, summary->records[RECORD_GPU_STREAM]) {
        GArray *pieces = g_hash_table_lookup(streams, GUINT_TO_POINTER(stream->id));
        if (pieces)
            write_stream(trace, archive, stream, pieces);
    }
    return trace;
}

void gpu_trace_destroy(struct gpu_trace *trace)
{
    OTF2_AttributeList_Delete(trace->attributes);
    g_array_unref(trace->launches);
    g_hash_table_unref(trace->by_context);
    g_hash_table_unref(trace->by_number);
    g_free(trace);
}

/* A call's context is the thread's current one, which need not be its stream's. */
static void add_stream(const struct gpu_trace *trace, const struct event *event)
{
    void *location = g_hash_table_lookup(trace->by_context,
                                         GSIZE_TO_POINTER(pair_key(event->context, event->stream)));
    if (!location)
        location = g_hash_table_lookup(trace->by_number, GUINT_TO_POINTER(event->stream));
    if (location)
        OTF2_AttributeList_AddLocationRef(trace->attributes, ATTRIBUTE_COUNT + GPU_STREAM,
                                          GPOINTER_TO_SIZE(location) - 1);
}

OTF2_AttributeList *gpu_trace_attributes(struct gpu_trace *trace, const struct event *event)
{
    OTF2_AttributeList *attributes = trace->attributes;
    OTF2_AttributeList_RemoveAllAttributes(attributes);
    if (!trace->summary->records[RECORD_GPU]->len)
        return attributes;
    if (event->kind == EVENT_GPU_LAUNCH) {
        /* A call that was captured into a graph has launched nothing. */
        if (trace->launches->len &&
            bsearch(&event->launch, trace->launches->data, trace->launches->len, sizeof(uint32_t),
                    compare_launches))
            OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_COUNT + GPU_LAUNCH, event->launch);
        return attributes;
    }
    if (event->operation & 1 << GPU_STREAM)
        add_stream(trace, event);
    if (event->operation & 1 << GPU_EVENT)
        OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_COUNT + GPU_EVENT, event->gpu_event);
    if (event->operation & 1 << GPU_ALLOCATED)
        OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_COUNT + GPU_ALLOCATED, event->bytes);
    if (event->operation & 1 << GPU_FREED)
        OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_COUNT + GPU_FREED, event->bytes);
    return attributes;
}
