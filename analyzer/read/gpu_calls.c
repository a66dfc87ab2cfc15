#include "analyzer/read/gpu_calls.h"

#include "analyzer/run/classify_gpu.h"

struct open_call {
    uint64_t references[GPU_ATTRIBUTE_COUNT];
    unsigned inner_roles; /* a bit for each, of the calls within it */
    int64_t inner_leave;
};

struct allocation {
    int64_t time;
    double bytes; /* below zero if they are freed */
};

struct gpu_reading {
    GArray *open_calls;
    GArray *allocations;
};

uint64_t gpu_attribute(const struct trace *trace, const OTF2_AttributeList *attributes, int which)
{
    uint32_t count = OTF2_AttributeList_GetNumberOfElements(attributes);
    for (uint32_t index = 0; index < count; index++) {
        OTF2_AttributeRef id;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_GetAttributeByIndex(attributes, index, &id, &type, &value) !=
                OTF2_SUCCESS ||
            id != trace->gpu_attributes[which])
            continue;
        if (type == OTF2_TYPE_UINT32 || type == OTF2_TYPE_UINT64 || type == OTF2_TYPE_LOCATION)
            return type == OTF2_TYPE_UINT32 ? value.uint32 : value.uint64;
    }
    return NO_REFERENCE;
}

static struct open_call *top_call(const struct reader *reader)
{
    GArray *calls = reader->gpu->open_calls;
    return &g_array_index(calls, struct open_call, calls->len - 1);
}

void gpu_calls_enter(struct reader *reader)
{
    if (!reader->gpu)
        reader->gpu = g_memdup2(&(struct gpu_reading){LIST_OF(open_call), LIST_OF(allocation)},
                                sizeof *reader->gpu);
    struct open_call call = {.inner_leave = reader->now};
    for (int which = 0; which < GPU_ATTRIBUTE_COUNT; which++)
        call.references[which] = NO_REFERENCE;
    g_array_append_val(reader->gpu->open_calls, call);
}

void gpu_calls_take(struct reader *reader, const OTF2_AttributeList *attributes)
{
    uint64_t *references = top_call(reader)->references;
    for (int which = 0; which < GPU_ATTRIBUTE_COUNT; which++)
        if (references[which] == NO_REFERENCE)
            references[which] = gpu_attribute(reader->trace, attributes, which);
}

static void note_memory(const struct reader *reader, const uint64_t *references)
{
    for (int which = GPU_ALLOCATED; which <= GPU_FREED; which++)
        if (references[which] != NO_REFERENCE && call_has_device_memory(reader->top->region))
            g_array_append_vals(reader->gpu->allocations,
                                &(struct allocation){reader->now, (which == GPU_FREED ? -1 : 1) *
                                                                      (double)references[which]},
                                1);
}

/* It does its own part after that of the calls within it. */
static void add_record(const struct reader *reader, const struct open_call *call,
                       enum gpu_role role)
{
    const struct trace *trace = reader->trace;
    uint32_t stream = GPOINTER_TO_UINT(g_hash_table_lookup(
                          trace->stream_ids, GSIZE_TO_POINTER(call->references[GPU_STREAM]))) -
                      1;
    struct gpu_item *record = shuffle_add(
        reader->draft->gpu_items, sizeof *record,
        (struct record_head){reader->rank, 0, role, GPU_CALLS_GROUP, call->inner_leave});
    *record = (struct gpu_item){
        record->head, reader_call(reader, reader->top), call->references[GPU_LAUNCH],
        call->references[GPU_EVENT],
        stream != NO_ID && trace_location(trace, stream)->rank == reader->rank ? stream : NO_ID};
    record->call.enter = call->inner_leave;
}

/* Where a runtime calls its driver, the inner call stands for both. */
void gpu_calls_leave(struct reader *reader)
{
    enum { COPYING = 1 << GPU_STARTS_COPY | 1 << GPU_COPIES };
    struct open_call call = *top_call(reader);
    reader->gpu->open_calls->len--;
    enum gpu_role role = reader->top->region->gpu_role;
    unsigned alike = 1u << role & COPYING ? COPYING : 1u << role;
    note_memory(reader, call.references);
    if (role && !(call.inner_roles & alike) && reader->draft && reader->facts.stream_count)
        add_record(reader, &call, role);
    if (reader->gpu->open_calls->len && (role || call.inner_roles)) {
        struct open_call *outer = top_call(reader);
        outer->inner_roles |= call.inner_roles | 1u << role;
        outer->inner_leave = reader->now;
    }
}

static int compare_allocations(const void *left, const void *right)
{
    return COMPARE(((const struct allocation *)left)->time,
                   ((const struct allocation *)right)->time);
}

void gpu_calls_end_rank(struct reader *reader)
{
    if (!reader->gpu)
        return;
    g_array_sort(reader->gpu->allocations, compare_allocations);
    double bytes = 0;
    double most = (double)reader->facts.peak_gpu_bytes;
    FOR_EACH_IN (const struct allocation, allocation, reader->gpu->allocations) {
        bytes = CLAMP(bytes + allocation->bytes, 0, 1e18);
        most = MAX(most, bytes);
    }
    reader->facts.peak_gpu_bytes = (uint64_t)most;
    g_array_unref(reader->gpu->open_calls);
    g_array_unref(reader->gpu->allocations);
    g_free(reader->gpu);
}
