#include "runtime/gpu/work.h"

#include <stdio.h>

#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/recording.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/gpu/session.h"
#include "runtime/system/clock.h"

/* Far more launches than can be made before the first of them is reported. */
enum { REMEMBERED_LAUNCHES = 1 << 24 };

static struct lock lock;
static struct table streams_by_key;
static struct list streams;
static size_t described_count;
static struct table totals;
static uint32_t node_gpus;
static uint64_t *paused_launches; /* a bit for each */
static uint64_t reported_count;
static struct chunk *chunk;
static size_t used_words;

bool gpu_work_init(void)
{
    node_gpus = gpu.vendor->count_node_gpus();
    paused_launches = pages_create(REMEMBERED_LAUNCHES / 8);
    if (!paused_launches)
        gpu_note_problem(GPU_FAILED, "no memory is left");
    return paused_launches != NULL;
}

static uint64_t *word_of(uint32_t launch)
{
    return &paused_launches[launch % REMEMBERED_LAUNCHES / 64];
}

static bool was_paused(uint32_t launch)
{
    return LOAD(process.record->flags) & PROCESS_PAUSED_ONCE &&
           LOAD(*word_of(launch)) >> launch % 64 & 1;
}

void gpu_work_note_launch(uint32_t launch)
{
    if (recording_is_paused() != was_paused(launch))
        __atomic_fetch_xor(word_of(launch), UINT64_C(1) << launch % 64, __ATOMIC_RELEASE);
}

static uint64_t stream_key(uint32_t device, uint32_t context, uint32_t number)
{
    return hash_mix(hash_mix(device, context), number);
}

static struct gpu_stream_record *add_stream(uint32_t device, uint32_t context, uint32_t number)
{
    struct gpu_stream_record *stream = state_reserve(sizeof *stream, 1);
    if (!stream || !list_add(&streams, stream))
        return NULL;
    stream->id = streams.count - 1;
    stream->device = device;
    stream->context = context;
    stream->number = number;
    stream->node_gpus = node_gpus;
    if (number == POOLED_STREAMS)
        snprintf(stream->name, sizeof stream->name, "%s[%u:others]", gpu.vendor->name, device);
    else
        snprintf(stream->name, sizeof stream->name, "%s[%u:%u]", gpu.vendor->name, device, number);
    state_publish(stream, RECORD_GPU_STREAM);
    return table_set(&streams_by_key, stream_key(device, context, number), stream) ? stream : NULL;
}

static struct gpu_stream_record *stream_of(const struct gpu_work *work)
{
    struct gpu_stream_record *stream =
        table_get(&streams_by_key, stream_key(work->device, work->context, work->stream_number));
    if (stream)
        return stream;
    if (streams.count < MOST_GPU_STREAMS)
        return add_stream(work->device, work->context, work->stream_number);
    stream = table_get(&streams_by_key, stream_key(work->device, 0, POOLED_STREAMS));
    return stream ? stream : add_stream(work->device, 0, POOLED_STREAMS);
}

static struct gpu_work_record *totals_of(const struct gpu_work *work)
{
    const struct gpu_stream_record *stream = stream_of(work);
    if (!stream)
        return NULL;
    bool is_kernel = work->kind == GPU_KERNEL;
    uint64_t key = hash_text(hash_mix(stream->id, work->kind), is_kernel ? work->name : "");
    struct gpu_work_record *record = table_get(&totals, key);
    if (record)
        return record;
    const struct region *kernel =
        is_kernel ? region_named(REGION_GPU_KERNEL, 0, work->name, "", 0) : NULL;
    record = kernel || !is_kernel ? state_reserve(sizeof *record, 1) : NULL;
    if (!record || !table_set(&totals, key, record))
        return NULL;
    record->id = totals.count - 1;
    record->stream = stream->id;
    record->kind = work->kind;
    record->region = kernel ? kernel->id : NO_ID;
    state_publish(record, RECORD_GPU_WORK);
    return record;
}

static void change_chunk(void)
{
    enum stall_kind stall;
    chunk = buffer_exchange((struct chunks_run){chunk, chunk != NULL}, 1, &stall).first;
    used_words = 0;
    if (!chunk)
        return;
    chunk->sequence = gpu.record->chunks;
    STORE(chunk->owner, GPU_CHUNK_THREAD + 1);
    STORE(gpu.record->chunks, gpu.record->chunks + 1);
}

static void append(const struct event *event)
{
    if (!chunk || used_words + event_words(event->kind) > CHUNK_WORDS)
        change_chunk();
    if (!chunk)
        return;
    event_encode_fields(chunk->words + used_words + 1, event);
    STORE(chunk->words[used_words], event_head(event->kind, 0));
    used_words += event_words(event->kind);
}

static void add(const struct gpu_work *work)
{
    if (was_paused(work->launch))
        return;
    bool has_times = work->start_ns && work->end_ns >= work->start_ns;
    struct gpu_work_record *record = has_times ? totals_of(work) : NULL;
    if (!record) {
        gpu_note_dropped(1);
        return;
    }
    record->visits++;
    record->bytes += work->bytes;
    record->ns += work->end_ns - work->start_ns;
    append(&(struct event){.kind = EVENT_GPU_WORK,
                           .work = record->id,
                           .launch = work->launch,
                           .bytes = work->bytes,
                           .start_ns = work->start_ns,
                           .end_ns = work->end_ns});
}

static void add_all(const struct gpu_work *all, size_t count)
{
    lock_take(&lock);
    gpu.record->readings[!gpu.record->latest] = clock_read_all();
    STORE(gpu.record->latest, !gpu.record->latest);
    for (size_t index = 0; index < count && process_is_recording(); index++)
        add(&all[index]);
    lock_release(&lock);
}

void gpu_work_add(const struct gpu_work *all, size_t count)
{
    if (count && process_is_recording())
        SHELTERED(add_all, all, count);
    ADD(reported_count, count);
}

uint64_t gpu_work_count(void)
{
    return LOAD(reported_count);
}

static struct gpu_stream_record *next_undescribed(void)
{
    lock_take(&lock);
    void *stream = described_count < streams.count ? streams.items[described_count++] : NULL;
    lock_release(&lock);
    return stream;
}

void gpu_work_describe_streams(void)
{
    for (struct gpu_stream_record *stream; (stream = SHELTERED(next_undescribed));)
        gpu.vendor->describe(stream->device, &stream->identity);
}
