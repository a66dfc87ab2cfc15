#include "analyzer/read/stacks.h"

#include "analyzer/read/frames.h"
#include "analyzer/read/gpu_calls.h"
#include "analyzer/read/io_events.h"

/* A leave is looked for among so many open regions. */
enum { MOST_CROSSED = 64 };

static void drop_inferred(struct reader *reader)
{
    while (reader->top->is_inferred)
        frames_pop(reader);
}

/* A call that can wait for a message or a collective must have an event to tell for whom. */
static bool is_mute(const struct reader *reader, const struct frame *frame)
{
    unsigned traits = frame->region->traits;
    return traits & (TRAIT_RECEIVES | TRAIT_SEND_WAITS | TRAIT_COLLECTIVE) &&
           !(traits & (TRAIT_COMPLETES | TRAIT_BLIND)) && frame->region->role == ROLE_NONE &&
           reader->draft && reader->pending_count == frame->first_pending;
}

static void close_top(struct reader *reader, uint64_t position)
{
    struct frame *top = reader->top;
    top->is_silent = position == top->position + 1;
    if (is_mute(reader, top))
        reader->facts.mute_ns += reader->now - top->enter - top->children_ns;
    io_events_leave(reader);
    frames_pop(reader);
}

/* Regions that were entered later stay open, and go on under its caller. */
static void leave(struct reader *reader, uint32_t index, uint64_t position)
{
    const struct region *region = reader->trace->regions->pdata[index];
    drop_inferred(reader);
    struct frame later[MOST_CROSSED];
    int count = 0;
    for (;
         count < MOST_CROSSED && reader->top[-count].region && reader->top[-count].region != region;
         count++)
        later[count] = reader->top[-count];
    if (!reader->top[-count].region || reader->top[-count].region != region) {
        reader->omitted[OMISSION_UNOPENED]++;
        return;
    }
    reader->omitted[OMISSION_CROSSED] += count > 0;
    for (int closed = 0; closed < count; closed++)
        frames_pop(reader);
    close_top(reader, position);
    while (count-- > 0) {
        frames_push(reader, later[count].index, 0);
        reader->top->is_inferred = later[count].is_inferred;
    }
}

static void take_attributes(struct reader *reader, const OTF2_AttributeList *attributes)
{
    if (frame_is_gpu_call(reader->top))
        gpu_calls_take(reader, attributes);
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef id)
{
    struct reader *reader = data;
    uint32_t index = trace_region_index(reader->trace, id);
    if (index == NO_ID || !reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    drop_inferred(reader);
    frames_push(reader, index, 1);
    reader->top->position = position;
    take_attributes(reader, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef id)
{
    struct reader *reader = data;
    uint32_t index = trace_region_index(reader->trace, id);
    if (index == NO_ID || !reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    take_attributes(reader, attributes);
    leave(reader, index, position);
    return OTF2_CALLBACK_SUCCESS;
}

/* NULL if it is not defined, as the parent of the outermost is not. */
static const struct calling_context *context_of(const struct reader *reader, uint32_t id)
{
    return g_hash_table_lookup(reader->trace->contexts, GUINT_TO_POINTER(id));
}

static struct frame *last_entered(const struct reader *reader)
{
    struct frame *frame = reader->top;
    while (frame->is_inferred)
        frame--;
    return frame;
}

/* Makes the frames above the last one that was entered those of the context, which may be NULL. */
static void infer(struct reader *reader, const struct calling_context *context)
{
    const GPtrArray *regions = reader->trace->regions;
    const struct frame *base = last_entered(reader);
    const struct region *known = base->region ? base->region : base->parent->node->region;
    uint32_t path[MOST_DEPTH];
    unsigned length = 0;
    for (; context && length < MOST_DEPTH && regions->pdata[context->region] != known;
         context = context_of(reader, context->parent))
        path[length++] = context->region;
    while (length && base < reader->top && base[1].region == regions->pdata[path[length - 1]]) {
        base++;
        length--;
    }
    while (reader->top > base)
        frames_pop(reader);
    while (length) {
        frames_push(reader, path[--length], 0);
        reader->top->is_inferred = true;
    }
}

static OTF2_CallbackCode on_context_enter(EVENT_PARAMETERS, OTF2_CallingContextRef id,
                                          uint32_t distance)
{
    struct reader *reader = data;
    const struct calling_context *context = context_of(reader, id);
    if (!context || !reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    infer(reader, context_of(reader, context->parent));
    frames_push(reader, context->region, 1);
    reader->top->position = position;
    take_attributes(reader, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context_leave(EVENT_PARAMETERS, OTF2_CallingContextRef id)
{
    struct reader *reader = data;
    const struct calling_context *context = context_of(reader, id);
    if (!context || !reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    take_attributes(reader, attributes);
    leave(reader, context->region, position);
    return OTF2_CALLBACK_SUCCESS;
}

/* Its stack holds until the next event. A call of MPI or on a file keeps all of its time. */
static OTF2_CallbackCode on_sample(EVENT_PARAMETERS, OTF2_CallingContextRef id, uint32_t distance,
                                   OTF2_InterruptGeneratorRef generator)
{
    struct reader *reader = data;
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    const struct region *entered = last_entered(reader)->region;
    if (entered && (!region_is_work(entered) || entered->type == TYPE_IO)) {
        reader->omitted[OMISSION_CallingContextSample]++;
        return OTF2_CALLBACK_SUCCESS;
    }
    reader->samples++;
    infer(reader, context_of(reader, id));
    return OTF2_CALLBACK_SUCCESS;
}

void stacks_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_sample);
}

void stacks_end(struct reader *reader)
{
    for (const struct frame *frame = reader->top; frame > reader->frames; frame--)
        reader->omitted[OMISSION_UNCLOSED] += frame->region && !frame->is_inferred;
}
