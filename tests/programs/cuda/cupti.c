/*
 * The stand-in's libcupti.so.13, which does what NVIDIA's headers say. A buffer comes back only
 * when it is flushed, the newest first, and only once all its work has ended unless that is forced.
 * STAND_IN_FAULT can be `drop` (every second record), `hang` (in a flush) or `refuse` (the
 * records).
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvidia.h"
#include "stand_in.h"

#ifdef REAL_HEADERS
#define X(domain, name, id) _Static_assert(CUPTI_##domain##_TRACE_CBID_##name == (id), #name);
CALLBACKS(X)
#undef X
#endif

enum { MOST_IDS = 1024, CONTEXT_NUMBER = 1 };

union record {
    CUpti_ActivityKernel10 kernel;
    CUpti_ActivityMemcpy6 copy;
    CUpti_ActivityMemcpyPtoP4 peer_copy;
    CUpti_ActivityMemset4 set;
};

struct buffer {
    uint8_t *bytes;
    size_t size;
    size_t most_records;
    size_t count;
    uint64_t end_ns;
    struct buffer *older;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_CallbackFunc subscriber;
static bool is_enabled[DOMAINS][MOST_IDS];
static uint64_t enabled_kinds;
static CUpti_TimestampCallbackFunc read_clock;
static uint64_t clock_offset;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static struct buffer *newest;
static size_t dropped_count;
static bool drops;
static char context;

static bool has_fault(const char *name)
{
    const char *fault = getenv("STAND_IN_FAULT");
    return fault && strcmp(fault, name) == 0;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    switch (domain << 16 | id) {
#define X(domain, symbol, id) \
    case CALL_##symbol:       \
        *name = #symbol;      \
        return CUPTI_SUCCESS;
        CALLBACKS(X)
#undef X
    default:
        return CUPTI_ERROR_INVALID_PARAMETER;
    }
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = "CUPTI_ERROR_NOT_INITIALIZED";
    return CUPTI_SUCCESS;
}

static void report_call(struct call *call, bool is_exit)
{
    CUpti_CallbackDomain domain = call->callback >> 16;
    uint32_t id = call->callback & 0xffff;
    uint64_t own_word = 0;
    CUpti_CallbackData data = {.callbackSite = is_exit ? CUPTI_API_EXIT : CUPTI_API_ENTER,
                               .functionParams = call->arguments,
                               .functionReturnValue = &call->result,
                               .context = (CUcontext)&context,
                               .contextUid = CONTEXT_NUMBER,
                               .correlationData = &own_word,
                               .correlationId = call->correlation};
    if (subscriber && is_enabled[domain][id])
        subscriber(NULL, domain, id, &data);
}

static void report_end_of_context(void)
{
    if (subscriber && is_enabled[RESOURCE][CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING])
        subscriber(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                   &(CUpti_ResourceData){.context = (CUcontext)&context});
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    if (subscriber)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber = callback;
    *handle = (CUpti_SubscriberHandle)&subscriber;
    driver_tool.call = report_call;
    driver_tool.end_context = report_end_of_context;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    subscriber = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enables, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (!handle || (int)domain >= DOMAINS || id >= MOST_IDS)
        return CUPTI_ERROR_INVALID_PARAMETER;
    is_enabled[domain][id] = enables;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext owner, CUstream stream, uint8_t is_threads, uint32_t *id)
{
    *id = driver_stream(!stream && is_threads ? (void *)THREADS_STREAM : (void *)stream)->number;
    return CUPTI_SUCCESS;
}

#define COMMON(KIND)                                                            \
    .kind = CUPTI_ACTIVITY_KIND_##KIND, .start = work->start_ns + clock_offset, \
    .end = work->start_ns + work->ns + clock_offset, .deviceId = work->device,  \
    .contextId = CONTEXT_NUMBER, .streamId = work->stream, .correlationId = work->correlation

static union record record_of(const struct work *work)
{
    static const uint8_t copy_kinds[] = {[TO_DEVICE] = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                         [TO_HOST] = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
                                         [ON_DEVICE] = CUPTI_ACTIVITY_MEMCPY_KIND_DTOD,
                                         [TO_PEER] = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP};
    switch (work->kind) {
    case KERNEL:
        return (union record){.kernel = {COMMON(CONCURRENT_KERNEL), .name = work->name}};
    case SET:
        return (union record){.set = {COMMON(MEMSET), .bytes = work->bytes}};
    case TO_PEER:
        return (union record){
            .peer_copy = {COMMON(MEMCPY2), .bytes = work->bytes, .copyKind = copy_kinds[TO_PEER]}};
    default:
        return (union record){
            .copy = {COMMON(MEMCPY), .bytes = work->bytes, .copyKind = copy_kinds[work->kind]}};
    }
}

static bool is_full(const struct buffer *buffer)
{
    return (buffer->count + 1) * sizeof(union record) > buffer->size ||
           (buffer->most_records && buffer->count == buffer->most_records);
}

static void report_work(const struct work *work)
{
    static unsigned count;
    union record record = record_of(work);
    if (!(enabled_kinds >> record.kernel.kind & 1))
        return;
    pthread_mutex_lock(&lock);
    if (!newest || is_full(newest)) {
        struct buffer *buffer = calloc(1, sizeof *buffer);
        request(&buffer->bytes, &buffer->size, &buffer->most_records);
        buffer->older = newest;
        newest = buffer;
    }
    if (is_full(newest) || (drops && count++ % 2)) {
        dropped_count++;
    } else {
        ((union record *)newest->bytes)[newest->count++] = record;
        if (work->start_ns + work->ns > newest->end_ns)
            newest->end_ns = work->start_ns + work->ns;
    }
    pthread_mutex_unlock(&lock);
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc callback)
{
    read_clock = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed)
{
    request = requested;
    complete = completed;
    return CUPTI_SUCCESS;
}

static uint64_t read_own_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Of a few tries, the quickest was not interrupted. */
static void find_offset(void)
{
    uint64_t least_ns = UINT64_MAX;
    for (int try = 0; try < 8; try++) {
        uint64_t before_ns = now_ns();
        uint64_t time = read_clock ? read_clock() : read_own_clock();
        uint64_t spent_ns = now_ns() - before_ns;
        if (spent_ns < least_ns) {
            least_ns = spent_ns;
            clock_offset = time - before_ns - spent_ns / 2;
        }
    }
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    if (!request || has_fault("refuse"))
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (!enabled_kinds)
        find_offset();
    drops = has_fault("drop");
    enabled_kinds |= UINT64_C(1) << kind;
    driver_tool.work = report_work;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    enabled_kinds &= ~(UINT64_C(1) << kind);
    return CUPTI_SUCCESS;
}

static void blank_unfinished(const struct buffer *buffer, uint64_t now)
{
    for (size_t index = 0; index < buffer->count; index++) {
        union record *record = (union record *)buffer->bytes + index;
        if (record->kernel.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
            if (record->kernel.end > now)
                record->kernel.start = record->kernel.end = 0;
        } else if (record->copy.end > now) {
            record->copy.start = record->copy.end = 0;
        }
    }
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    while (has_fault("hang"))
        pause();
    if (driver_tool.is_shut_down)
        return CUPTI_ERROR_NOT_INITIALIZED;
    struct buffer *ready = NULL;
    struct buffer **last = &ready;
    pthread_mutex_lock(&lock);
    uint64_t now = now_ns();
    for (struct buffer **link = &newest; *link;) {
        struct buffer *buffer = *link;
        if (buffer->end_ns > now && !(flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)) {
            link = &buffer->older;
            continue;
        }
        *link = buffer->older;
        buffer->older = NULL;
        *last = buffer;
        last = &buffer->older;
    }
    pthread_mutex_unlock(&lock);
    while (ready) {
        struct buffer *buffer = ready;
        ready = buffer->older;
        if (buffer->end_ns > now)
            blank_unfinished(buffer, now + clock_offset);
        complete(NULL, 0, buffer->bytes, buffer->size, buffer->count * sizeof(union record));
        free(buffer);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    if (next >= buffer + used)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext owner, uint32_t stream, size_t *count)
{
    pthread_mutex_lock(&lock);
    *count = dropped_count;
    dropped_count = 0;
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}
