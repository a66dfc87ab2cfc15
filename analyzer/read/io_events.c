#include "analyzer/read/io_events.h"

#include "analyzer/read/meetings.h"
#include "analyzer/shuffle/cluster.h"

struct transfer {
    struct file_use *use; /* NULL if it does not count */
    enum io_direction direction;
    uint32_t location;
    int64_t begin; /* NO_TIME once the thread has gone on without it */
};

/* Of the rank at hand. */
struct file_reading {
    struct lookup uses;      /* by name */
    struct lookup transfers; /* the open ones, by handle and id */
    /*
     * The transfer that holds the thread. What a library does for it on a lower level, such as
     * POSIX under MPI-IO, would count its bytes again.
     */
    const struct transfer *blocking;
    struct file_use *managed; /* the file that the call at `managed_depth` opens, closes or seeks */
    ptrdiff_t managed_depth;
};

static struct file_reading *files_of(struct reader *reader)
{
    if (!reader->files) {
        reader->files = g_new0(struct file_reading, 1);
        lookup_init(&reader->files->uses, g_free);
        lookup_init(&reader->files->transfers, g_free);
    }
    return reader->files;
}

/* NULL for an event that does not count. `names` is the trace's of files, or of handles. */
static struct file_use *use_of(struct reader *reader, GHashTable *names, uint32_t id)
{
    struct file_reading *files = files_of(reader);
    if (!reader_is_in_window(reader) ||
        (files->blocking && files->blocking->location == reader->location))
        return NULL;
    uint32_t name = GPOINTER_TO_UINT(g_hash_table_lookup(names, GUINT_TO_POINTER(id))) - 1;
    return lookup_make(&files->uses, name, sizeof(struct file_use));
}

/* Such an event has no length, so it gets that of its call. */
static OTF2_CallbackCode manage(struct reader *reader, uint64_t ticks, GHashTable *names,
                                uint32_t id)
{
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    struct file_use *use = use_of(reader, names, id);
    const struct region *call = reader->top->region;
    if (use)
        use->calls[IO_METADATA]++;
    if (use && !reader->files->managed && call &&
        (call->type == TYPE_IO || call->type == TYPE_MPI)) {
        reader->files->managed = use;
        reader->files->managed_depth = reader->top - reader->frames;
    }
    return OTF2_CALLBACK_SUCCESS;
}

void io_events_leave(struct reader *reader)
{
    struct file_reading *files = reader->files;
    if (!files || !files->managed || reader->top - reader->frames > files->managed_depth)
        return;
    files->managed->seconds[IO_METADATA] +=
        to_seconds(reader->now - reader->top->enter - reader->top->children_ns);
    files->managed = NULL;
}

/* It also serves the records that have more parameters after the handle. */
static OTF2_CallbackCode on_handle(EVENT_PARAMETERS, OTF2_IoHandleRef handle)
{
    struct reader *reader = data;
    return manage(reader, ticks, reader->trace->handle_names, handle);
}

static OTF2_CallbackCode on_open_or_close(EVENT_PARAMETERS, OTF2_IoHandleRef handle)
{
    OTF2_CallbackCode outcome = on_handle(location, ticks, position, data, attributes, handle);
    meetings_note_file(data, handle);
    return outcome;
}

static OTF2_CallbackCode on_delete(EVENT_PARAMETERS, OTF2_IoParadigmRef paradigm,
                                   OTF2_IoFileRef file)
{
    struct reader *reader = data;
    return manage(reader, ticks, reader->trace->file_names, file);
}

static OTF2_CallbackCode on_begin(EVENT_PARAMETERS, OTF2_IoHandleRef handle,
                                  OTF2_IoOperationMode mode, OTF2_IoOperationFlag flags,
                                  uint64_t bytes, uint64_t id)
{
    struct reader *reader = data;
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    if (flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE)
        meetings_note_file(reader, handle);
    struct file_reading *files = files_of(reader);
    struct transfer *transfer = lookup_get(&files->transfers, mix_key(handle, id));
    reader->omitted[OMISSION_LOOSE_IO] += transfer != NULL;
    if (transfer == files->blocking)
        files->blocking = NULL;
    transfer = lookup_make(&files->transfers, mix_key(handle, id), sizeof *transfer);
    *transfer = (struct transfer){use_of(reader, reader->trace->handle_names, handle),
                                  mode == OTF2_IO_OPERATION_MODE_READ    ? IO_READ
                                  : mode == OTF2_IO_OPERATION_MODE_WRITE ? IO_WRITE
                                                                         : IO_METADATA,
                                  reader->location, reader->now};
    if (transfer->use && !(flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING))
        files->blocking = transfer;
    return OTF2_CALLBACK_SUCCESS;
}

/* Ends the time for which a transfer holds its thread, and returns it; NULL if it is not open. */
static struct transfer *release(struct reader *reader, OTF2_IoHandleRef handle, uint64_t id)
{
    struct file_reading *files = files_of(reader);
    struct transfer *transfer = lookup_get(&files->transfers, mix_key(handle, id));
    reader->omitted[OMISSION_LOOSE_IO] += !transfer;
    if (!transfer)
        return NULL;
    if (transfer->use && transfer->begin != NO_TIME && transfer->location == reader->location)
        transfer->use->seconds[transfer->direction] += to_seconds(reader->now - transfer->begin);
    transfer->begin = NO_TIME;
    if (transfer == files->blocking)
        files->blocking = NULL;
    return transfer;
}

static OTF2_CallbackCode on_issued(EVENT_PARAMETERS, OTF2_IoHandleRef handle, uint64_t id)
{
    if (!reader_advance(data, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    release(data, handle, id);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_complete(EVENT_PARAMETERS, OTF2_IoHandleRef handle, uint64_t bytes,
                                     uint64_t id)
{
    struct reader *reader = data;
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    const struct transfer *transfer = release(reader, handle, id);
    struct file_use *use = transfer ? transfer->use : NULL;
    if (use)
        use->calls[transfer->direction]++;
    /* A call that failed has -1. */
    if (use && transfer->direction != IO_METADATA && (int64_t)bytes >= 0) {
        use->bytes[transfer->direction] += bytes;
        use->sizes[size_class(bytes)]++;
    }
    lookup_remove(&reader->files->transfers, mix_key(handle, id));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_cancelled(EVENT_PARAMETERS, OTF2_IoHandleRef handle, uint64_t id)
{
    return on_complete(location, ticks, position, data, attributes, handle, UINT64_MAX, id);
}

void io_events_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetIoCreateHandleCallback(callbacks, (void *)on_open_or_close);
    OTF2_EvtReaderCallbacks_SetIoDestroyHandleCallback(callbacks, on_open_or_close);
    OTF2_EvtReaderCallbacks_SetIoDuplicateHandleCallback(callbacks, (void *)on_handle);
    OTF2_EvtReaderCallbacks_SetIoSeekCallback(callbacks, (void *)on_handle);
    OTF2_EvtReaderCallbacks_SetIoChangeStatusFlagsCallback(callbacks, (void *)on_handle);
    OTF2_EvtReaderCallbacks_SetIoAcquireLockCallback(callbacks, (void *)on_handle);
    OTF2_EvtReaderCallbacks_SetIoReleaseLockCallback(callbacks, (void *)on_handle);
    OTF2_EvtReaderCallbacks_SetIoTryLockCallback(callbacks, (void *)on_handle);
    OTF2_EvtReaderCallbacks_SetIoDeleteFileCallback(callbacks, on_delete);
    OTF2_EvtReaderCallbacks_SetIoOperationBeginCallback(callbacks, on_begin);
    OTF2_EvtReaderCallbacks_SetIoOperationIssuedCallback(callbacks, on_issued);
    OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback(callbacks, on_complete);
    OTF2_EvtReaderCallbacks_SetIoOperationCancelledCallback(callbacks, on_cancelled);
}

void io_events_end_rank(struct reader *reader, GArray *files)
{
    if (!reader->files)
        return;
    uint64_t name;
    struct file_use *use;
    LOOKUP_EACH (&reader->files->uses, name, use) {
        use->rank = reader->rank;
        workers_append(files, &(struct traced_file){name, *use});
    }
    reader->omitted[OMISSION_LOOSE_IO] += g_hash_table_size(reader->files->transfers.table);
    lookup_deinit(&reader->files->uses);
    lookup_deinit(&reader->files->transfers);
    g_clear_pointer(&reader->files, g_free);
}

static int compare_files(const void *left, const void *right)
{
    const struct traced_file *first = left;
    const struct traced_file *second = right;
    return COMPARE(pair_key(first->use.rank, first->name),
                   pair_key(second->use.rank, second->name));
}

void io_events_list(struct run *run, GArray *files)
{
    cluster_gather(files);
    g_array_sort(files, compare_files);
    FOR_EACH_IN (struct traced_file, file, files) {
        const char *name = g_hash_table_lookup(run->trace->strings, GUINT_TO_POINTER(file->name));
        file->use.path = g_strdup(name && *name ? name : "(unnamed)");
        g_array_append_val(run->files, file->use);
        run->watched_io = true;
    }
}
