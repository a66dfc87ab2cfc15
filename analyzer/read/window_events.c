#include "analyzer/read/window_events.h"

#include "analyzer/read/pending.h"

static OTF2_CallbackCode note(struct reader *reader, uint64_t ticks, struct event event)
{
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    reader_count_size(reader, &event);
    pending_hold(reader, &event);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group_sync(EVENT_PARAMETERS, OTF2_RmaSyncLevel level,
                                       OTF2_RmaWinRef window, OTF2_GroupRef group)
{
    return note(
        data, ticks,
        (struct event){.kind = EVENT_EPOCH, .window = window, .group = group, .operation = level});
}

static OTF2_CallbackCode on_lock(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                 uint64_t id, OTF2_LockType type)
{
    return note(data, ticks,
                (struct event){
                    .kind = EVENT_WINDOW_LOCK, .window = window, .peer = peer, .operation = type});
}

static OTF2_CallbackCode on_unlock(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                   uint64_t id)
{
    return note(data, ticks,
                (struct event){.kind = EVENT_WINDOW_UNLOCK, .window = window, .peer = peer});
}

static OTF2_CallbackCode on_sync(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                 OTF2_RmaSyncType type)
{
    return note(data, ticks,
                (struct event){.kind = EVENT_WINDOW_FLUSH, .window = window, .peer = peer});
}

void window_events_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback(callbacks, on_group_sync);
    OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback(callbacks, on_lock);
    OTF2_EvtReaderCallbacks_SetRmaAcquireLockCallback(callbacks, on_lock);
    OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback(callbacks, on_unlock);
    OTF2_EvtReaderCallbacks_SetRmaSyncCallback(callbacks, on_sync);
}

OTF2_CallbackCode window_events_read_parameter(struct reader *reader, uint64_t ticks,
                                               const OTF2_AttributeList *attributes, uint64_t count)
{
    const uint32_t *ids = reader->trace->attributes;
    struct event event = {
        .kind = EVENT_SKIPPED_EPOCHS, .window = NO_ID, .group = NO_ID, .count = count};
    OTF2_AttributeList_GetRmaWinRef(attributes, ids[ATTRIBUTE_WINDOW], &event.window);
    OTF2_AttributeList_GetGroupRef(attributes, ids[ATTRIBUTE_GROUP], &event.group);
    return note(reader, ticks, event);
}

/* Between fences a transfer waits for nobody. Threads are read in turn, so only the first can tell.
 */
static bool may_wait(struct reader *reader, uint32_t window)
{
    const unsigned *open = lookup_get(&reader->open_epochs, window);
    return (open && *open) || trace_location(reader->trace, reader->location)->thread > 0;
}

void window_events_note_transfer(struct reader *reader, uint32_t window, uint32_t peer)
{
    if (may_wait(reader, window))
        pending_hold(reader, &(struct event){.kind = EVENT_PUT, .window = window, .peer = peer});
}

static enum window_action action_of(const struct event *event)
{
    switch (event->kind) {
    case EVENT_EPOCH:
        return WINDOW_EPOCH;
    case EVENT_SKIPPED_EPOCHS:
        return WINDOW_SKIPPED_EPOCHS;
    case EVENT_WINDOW_LOCK:
        return event->operation == OTF2_LOCK_EXCLUSIVE ? WINDOW_LOCK_EXCLUSIVE : WINDOW_LOCK_SHARED;
    case EVENT_WINDOW_UNLOCK:
        return WINDOW_UNLOCK;
    default:
        return WINDOW_ACCESS;
    }
}

static void count_open_epochs(struct reader *reader, const struct operation *operation)
{
    enum event_kind kind = operation->event.kind;
    unsigned *open = lookup_make(&reader->open_epochs, operation->event.window, sizeof *open);
    if (kind == EVENT_WINDOW_LOCK || (kind == EVENT_EPOCH && operation->role == ROLE_START))
        ++*open;
    else if (kind == EVENT_WINDOW_UNLOCK ||
             (kind == EVENT_EPOCH && operation->role == ROLE_COMPLETE))
        *open -= *open > 0;
}

/* A test that did not end the epoch has synchronised with nobody. */
static bool is_epoch_step(const struct operation *operation)
{
    return operation->role >= ROLE_POST && operation->role <= ROLE_WAIT &&
           !(operation->role == ROLE_WAIT && operation->event.kind == EVENT_EPOCH &&
             operation->event.operation == OTF2_RMA_SYNC_LEVEL_NONE);
}

void window_events_add(struct reader *reader, const struct operation *operation)
{
    const struct event *event = &operation->event;
    enum window_action action = action_of(event);
    bool has_group = action == WINDOW_EPOCH || action == WINDOW_SKIPPED_EPOCHS;
    uint32_t other = has_group ? event->group : event->peer;
    if (has_group && !is_epoch_step(operation))
        return;
    if (!has_group && other != ALL_PEERS) {
        other =
            reader_world_rank(reader, trace_comm_of(reader->trace->windows, event->window), other);
        if (other == NO_ID)
            return;
    }
    reader->facts.told_roles |= 1u << operation->role;
    reader->facts.has_exclusive_locks |= action == WINDOW_LOCK_EXCLUSIVE;
    count_open_epochs(reader, operation);
    struct window_call *record = shuffle_add(
        reader->draft->window_calls,
        action == WINDOW_SKIPPED_EPOCHS ? sizeof *record : offsetof(struct window_call, count),
        (struct record_head){reader->rank, 0, action, event->window, operation->stamp});
    record->call = operation->call;
    record->target = other;
    record->role = operation->role;
    if (action == WINDOW_SKIPPED_EPOCHS)
        record->count = event->count;
}
