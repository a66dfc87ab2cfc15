#include "analyzer/read/stream_events.h"

#include "analyzer/read/frames.h"
#include "analyzer/read/gpu_calls.h"

/* Returns false for work within other work. */
static bool begin_work(struct reader *reader, uint32_t index, const OTF2_AttributeList *attributes)
{
    if (reader->open_works++) {
        reader->omitted[OMISSION_INNER_WORK]++;
        return false;
    }
    frames_push(reader, index, 1);
    reader->launch = gpu_attribute(reader->trace, attributes, GPU_LAUNCH);
    return true;
}

static void end_work(struct reader *reader)
{
    if (!reader->open_works || --reader->open_works)
        return;
    if (reader->draft) {
        enum gpu_role role =
            reader->top->region->traits & TRAIT_COPY ? GPU_STARTS_COPY : GPU_LAUNCHES;
        struct gpu_item *record = shuffle_add(
            reader->draft->gpu_items, sizeof *record,
            (struct record_head){reader->rank, 0, role, reader->location, reader->top->enter});
        *record = (struct gpu_item){record->head, reader_call(reader, reader->top), reader->launch,
                                    NO_REFERENCE, reader->location};
    }
    frames_pop(reader);
}

/* NO_ID for a tool's mark, as of idle time. A stream's work is flat, whatever the region is. */
static uint32_t work_index(const struct trace *trace, uint32_t index)
{
    const struct region *region = trace->regions->pdata[index];
    return region->type == TYPE_TOOL ? NO_ID
           : region->type == TYPE_USER && !(region->traits & (TRAITS_FOLDED | TRAIT_CALLER))
               ? index
               : trace->stand_ins[OTHER_WORK];
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef id)
{
    struct reader *reader = data;
    uint32_t index = trace_region_index(reader->trace, id);
    if (index == NO_ID || !reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    if ((index = work_index(reader->trace, index)) != NO_ID)
        begin_work(reader, index, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef id)
{
    struct reader *reader = data;
    uint32_t index = trace_region_index(reader->trace, id);
    if (index == NO_ID || !reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    if (work_index(reader->trace, index) == NO_ID)
        return OTF2_CALLBACK_SUCCESS;
    reader->omitted[OMISSION_UNOPENED] += !reader->open_works;
    end_work(reader);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode begin_copy(struct reader *reader, uint64_t ticks,
                                    const OTF2_AttributeList *attributes, uint64_t end,
                                    enum stand_in_work direction, uint64_t bytes)
{
    const struct trace *trace = reader->trace;
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    if (g_hash_table_contains(trace->device_ends, GSIZE_TO_POINTER(end)))
        direction = COPY_AMONG_GPUS;
    if (begin_work(reader, trace->stand_ins[direction], attributes) && reader_is_in_window(reader))
        reader->top->cell->copied += bytes;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_get(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                uint64_t bytes, uint64_t id)
{
    return begin_copy(data, ticks, attributes, pair_key(window, peer), COPY_TO_GPU, bytes);
}

static OTF2_CallbackCode on_put(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                uint64_t bytes, uint64_t id)
{
    return begin_copy(data, ticks, attributes, pair_key(window, peer), COPY_FROM_GPU, bytes);
}

static OTF2_CallbackCode on_complete(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint64_t id)
{
    if (!reader_advance(data, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    end_work(data);
    return OTF2_CALLBACK_SUCCESS;
}

void stream_events_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_get);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback(callbacks, on_complete);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback(callbacks, on_complete);
}

void stream_events_end(struct reader *reader)
{
    reader->open_works = MIN(reader->open_works, 1);
    end_work(reader);
}
