#include "runtime/mpi/unrecorded.h"

#include "runtime/core/emit.h"
#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/table.h"
#include "runtime/mpi/requests.h"

enum { MAX_CHANNELS = 1 << 16 };

bool unrecorded_is_pending;

static struct table by_channel;
static struct list events; /* the first `event_count` are in use */
static size_t event_count;

static struct event *keep(const struct event *event)
{
    if (event_count == events.count) {
        struct event *space = memory_take(sizeof *space);
        if (!space || !list_add(&events, space)) {
            process_give_up(-ENOMEM);
            return NULL;
        }
    }
    struct event *kept = events.items[event_count++];
    *kept = *event;
    unrecorded_is_pending = true;
    return kept;
}

RARE bool unrecorded_add(enum event_kind kind, const struct comm *comm, int peer, int tag)
{
    if (process.settings.mode != MODE_TRACE)
        return true;
    uint32_t id = comm->record->id;
    uint64_t key = hash_mix(hash_mix(hash_mix(kind, id), peer), tag);
    struct event *event = table_get(&by_channel, key);
    if (!event) {
        if (by_channel.count >= MAX_CHANNELS && kind != EVENT_SKIPPED_COLLECTIVES)
            return false;
        event = keep(&(struct event){.kind = kind, .comm = id, .peer = peer, .tag = tag});
        if (!event || !table_set(&by_channel, key, event))
            return false;
    }
    event->count++;
    return true;
}

RARE void unrecorded_defer(enum event_kind kind, const uint32_t *fields)
{
    struct event event = {.kind = kind};
    event_decode_fields(fields, &event);
    keep(&event);
}

RARE void unrecorded_report(struct call *call)
{
    mpi_lock();
    for (size_t index = 0; index < event_count; index++)
        call_emit(call, AT_START, events.items[index]);
    requests_report_open_receives(call);
    event_count = 0;
    table_clear(&by_channel);
    unrecorded_is_pending = false;
    mpi_unlock();
}
