#include "runtime/gpu/cupti_records.h"

#include "runtime/gpu/cuda_libraries.h"
#include "runtime/gpu/vendor.h"
#include "runtime/system/clock.h"

/*
 * CUPTI keeps a buffer for as long as any work in it is under way, which on a busy GPU is until it
 * is full. So a buffer takes only as many records as have lately come in a tenth of a second.
 */
enum {
    FILLING_NS = 100000000,
    LEAST_RECORDS = 4,
    MOST_RECORDS = 1024,
    MARK_BYTES = 64, /* before a buffer: its own address */
    BUFFER_BYTES = MARK_BYTES + MOST_RECORDS * CUPTI_MOST_RECORD_BYTES,
    MOST_SPARE_BUFFERS = 8,
    BATCH = 64,
};

static const uint32_t kinds[] = {CUPTI_KERNEL, CUPTI_COPY, CUPTI_PEER_COPY, CUPTI_SET};

static uint8_t *spare_buffers[MOST_SPARE_BUFFERS];

static uint64_t read_clock(void)
{
    return clock_ns(CLOCK_MONOTONIC_RAW);
}

static size_t next_capacity(void)
{
    static uint64_t lent_ns;
    static size_t capacity = LEAST_RECORDS;
    uint64_t now_ns = read_clock();
    size_t last = LOAD(capacity);
    size_t next = last * FILLING_NS / ((now_ns - EXCHANGE(lent_ns, now_ns)) | 1);
    /* A step's launches come in a burst, which says little of the rate. */
    next = next > 2 * last ? 2 * last : next;
    next = next < LEAST_RECORDS ? LEAST_RECORDS : next > MOST_RECORDS ? MOST_RECORDS : next;
    STORE(capacity, next);
    return next;
}

static uint8_t *create_buffer(void)
{
    uint8_t **pages = pages_create(BUFFER_BYTES);
    return pages ? *pages = (uint8_t *)pages + MARK_BYTES : NULL;
}

/* CUPTI may still have buffers from a client that came before, and did not subscribe. */
static bool is_own(const uint8_t *buffer)
{
    return (uintptr_t)buffer % PAGE_BYTES == MARK_BYTES &&
           *(uint8_t *const *)(buffer - MARK_BYTES) == buffer;
}

/* It takes no lock, since it runs within the program's calls. */
static void lend(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    *buffer = NULL;
    for (size_t index = 0; !*buffer && index < MOST_SPARE_BUFFERS; index++)
        *buffer = EXCHANGE(spare_buffers[index], NULL);
    if (!*buffer)
        *buffer = create_buffer();
    *most_records = next_capacity();
    *bytes = *buffer ? *most_records * CUPTI_MOST_RECORD_BYTES : 0;
}

static void keep_spare(uint8_t *buffer)
{
    for (size_t index = 0; index < MOST_SPARE_BUFFERS; index++)
        if (COMPARE_AND_SWAP(spare_buffers[index], &(uint8_t *){NULL}, buffer))
            return;
    pages_destroy(buffer - MARK_BYTES, BUFFER_BYTES);
}

static struct gpu_work work_at(struct cupti_place place, struct cupti_span span, uint32_t launch)
{
    return (struct gpu_work){.device = place.device,
                             .context = place.context,
                             .stream_number = place.stream,
                             .launch = launch,
                             .start_ns = span.start,
                             .end_ns = span.end};
}

static enum gpu_work_kind direction_of(uint8_t copy_kind)
{
    if (copy_kind == CUPTI_HOST_TO_DEVICE || copy_kind == CUPTI_HOST_TO_ARRAY)
        return GPU_COPY_TO_DEVICE;
    return copy_kind == CUPTI_DEVICE_TO_HOST || copy_kind == CUPTI_ARRAY_TO_HOST
               ? GPU_COPY_TO_HOST
               : GPU_COPY_ON_DEVICES;
}

/* Returns false for a record that is no work of a GPU. */
static bool read_record(const void *record, struct gpu_work *work)
{
    const struct cupti_kernel *kernel = record;
    const struct cupti_transfer *transfer = record;
    switch (kernel->kind) {
    case CUPTI_KERNEL:
        *work = work_at(kernel->place, kernel->span, kernel->correlation);
        work->name = kernel->name ? kernel->name : "[unnamed]";
        return true;
    case CUPTI_SET:
        *work = work_at(transfer->place, transfer->span, transfer->correlation);
        work->name = MEMSET_KERNEL_NAME;
        work->bytes = transfer->bytes;
        return true;
    case CUPTI_COPY:
    case CUPTI_PEER_COPY:
        *work = work_at(transfer->place, transfer->span,
                        transfer->kind == CUPTI_PEER_COPY ? transfer->peer_correlation
                        : transfer->runtime_correlation   ? transfer->runtime_correlation
                                                          : transfer->correlation);
        work->kind = direction_of(transfer->copy_kind);
        work->bytes = transfer->bytes;
        return transfer->copy_kind != CUPTI_HOST_TO_HOST;
    default:
        return false;
    }
}

static void take(void *context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t used_bytes)
{
    if (!is_own(buffer))
        return;
    struct gpu_work batch[BATCH];
    size_t count = 0;
    void *record = NULL;
    int status = CUPTI_AT_END;
    while (used_bytes &&
           (status = cuda.cuptiActivityGetNextRecord(buffer, used_bytes, &record)) == CUPTI_OK) {
        count += read_record(record, &batch[count]);
        if (count == BATCH) {
            gpu_work_add(batch, count);
            count = 0;
        }
    }
    gpu_work_add(batch, count);
    gpu_note_dropped(status != CUPTI_AT_END);
    keep_spare(buffer);
}

int cupti_records_start(void)
{
    int error = cuda.cuptiActivityRegisterTimestampCallback(read_clock);
    error = error ? error : cuda.cuptiActivityRegisterCallbacks(lend, take);
    for (size_t index = 0; !error && index < LENGTH(kinds); index++)
        error = cuda.cuptiActivityEnable(kinds[index]);
    if (error)
        cupti_records_stop();
    return error;
}

void cupti_records_stop(void)
{
    for (size_t index = 0; index < LENGTH(kinds); index++)
        cuda.cuptiActivityDisable(kinds[index]);
}

void cupti_records_drain(bool is_last)
{
    cuda.cuptiActivityFlushAll(is_last ? CUPTI_FORCED : 0);
    size_t dropped = 0;
    if (cuda.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_OK)
        gpu_note_dropped(dropped);
}
