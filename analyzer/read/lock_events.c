#include "analyzer/read/lock_events.h"

/* A critical section's region holds its body too, so it lets go in no call of its own. */
static struct call call_of(const struct reader *reader, enum lock_action action)
{
    const struct region *region = reader->top->region;
    struct call call = reader_call(reader, reader->top);
    bool is_in_call = region && region->type == TYPE_OMP && !(region->traits & TRAIT_PARALLEL) &&
                      (action == LOCK_ACQUIRE || region->role == ROLE_LOCK);
    if (!is_in_call)
        call.enter = call.leave;
    return call;
}

static OTF2_CallbackCode note(struct reader *reader, uint64_t ticks, OTF2_Paradigm paradigm,
                              struct event event)
{
    if (paradigm != OTF2_PARADIGM_OPENMP) {
        reader->omitted[event.kind == EVENT_LOCK_ACQUIRE ? OMISSION_ThreadAcquireLock
                                                         : OMISSION_ThreadReleaseLock]++;
        return OTF2_CALLBACK_SUCCESS;
    }
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    reader_count_size(reader, &event);
    if (!reader->draft)
        return OTF2_CALLBACK_SUCCESS;
    enum lock_action action = event.kind == EVENT_LOCK_ACQUIRE ? LOCK_ACQUIRE : LOCK_RELEASE;
    /* Within one nanosecond, one thread's release comes before another's acquisition. */
    int64_t stamp = reader->now * STAMPS_PER_NS + (action == LOCK_ACQUIRE ? STAMPS_PER_NS / 2 : 0);
    reader->last_access_stamp = MAX(stamp, reader->last_access_stamp + 1);
    struct lock_call *record = shuffle_add(
        reader->draft->lock_calls, sizeof *record,
        (struct record_head){reader->rank, 0, action, event.lock, reader->last_access_stamp});
    record->call = call_of(reader, action);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_acquire(EVENT_PARAMETERS, OTF2_Paradigm paradigm, uint32_t lock,
                                    uint32_t order)
{
    return note(data, ticks, paradigm,
                (struct event){.kind = EVENT_LOCK_ACQUIRE, .lock = lock, .acquisition = order});
}

static OTF2_CallbackCode on_release(EVENT_PARAMETERS, OTF2_Paradigm paradigm, uint32_t lock,
                                    uint32_t order)
{
    return note(data, ticks, paradigm,
                (struct event){.kind = EVENT_LOCK_RELEASE, .lock = lock, .acquisition = order});
}

void lock_events_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback(callbacks, on_acquire);
    OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback(callbacks, on_release);
}
