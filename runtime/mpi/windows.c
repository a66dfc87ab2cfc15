#include "runtime/mpi/windows.h"

#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"
#include "runtime/mpi/meetings.h"

enum { TRANSFERS_PER_BLOCK = 256 };

struct transfer {
    uint32_t number;
    struct transfer *next;
};

/* The open transfers to one rank, oldest first. */
struct target {
    struct transfer *first;
    struct transfer *last;
    bool is_listed;
    struct target *next_listed;
};

struct window {
    struct window_record *record;
    struct series series;
    uint64_t fences;
    struct epochs epochs;
    uint32_t last_transfer;
    struct table targets;
    struct target *listed; /* those that may have open transfers */
    struct window *next_spare;
};

static struct table by_handle;
static struct window *spare_windows;
static struct transfer *spare_transfers;
static uint32_t window_count;

static struct transfer *take_transfer(void)
{
    if (!spare_transfers) {
        struct transfer *block = memory_take(TRANSFERS_PER_BLOCK * sizeof *block);
        for (size_t index = 0; block && index + 1 < TRANSFERS_PER_BLOCK; index++)
            block[index].next = &block[index + 1];
        spare_transfers = block;
    }
    struct transfer *transfer = spare_transfers;
    if (transfer)
        spare_transfers = transfer->next;
    return transfer;
}

static void open_transfer(struct window *window, int rank, uint32_t number)
{
    struct target *target = table_get(&window->targets, rank);
    if (!target && (target = memory_take(sizeof *target)))
        table_set(&window->targets, rank, target);
    struct transfer *transfer = target ? take_transfer() : NULL;
    if (!transfer)
        return;
    *transfer = (struct transfer){number, NULL};
    *(target->first ? &target->last->next : &target->first) = transfer;
    target->last = transfer;
    if (!target->is_listed) {
        target->is_listed = true;
        target->next_listed = window->listed;
        window->listed = target;
    }
}

static void close_transfers(struct call *call, const struct window *window, struct target *target)
{
    for (struct transfer *transfer; target && (transfer = target->first);) {
        target->first = transfer->next;
        if (call->is_recorded)
            call_emit(call, AT_END,
                      &(struct event){.kind = EVENT_TRANSFER_COMPLETE,
                                      .window = window->record->id,
                                      .request = transfer->number});
        transfer->next = spare_transfers;
        spare_transfers = transfer;
    }
}

static void close_all_transfers(struct call *call, struct window *window)
{
    for (struct target *target; (target = window->listed);) {
        window->listed = target->next_listed;
        target->is_listed = false;
        close_transfers(call, window, target);
    }
}

static struct window *take_window(void)
{
    struct window *window = spare_windows;
    if (window)
        spare_windows = window->next_spare;
    else
        window = memory_take(sizeof *window);
    /* Only a trace refers to a window after it is freed. */
    if (window && (!window->record || process.settings.mode == MODE_TRACE)) {
        window->record = state_reserve(sizeof *window->record, 1);
        if (!window->record)
            return NULL;
        window->record->id = window_count++;
    }
    return window;
}

void window_created(struct call *call, mpi_handle comm, mpi_handle handle)
{
    struct comm *known = comm_of(comm);
    if (!known || known->is_foreign)
        return;
    mpi_lock();
    struct window *window = take_window();
    if (window && table_set(&by_handle, handle, window)) {
        window->record->comm = known->record->id;
        window->record->identity = hash_mix(known->record->identity, ++known->windows);
        state_publish(window->record, RECORD_WINDOW);
        if (call->is_recorded)
            call_emit(call, AT_START,
                      &(struct event){.kind = EVENT_WINDOW_CREATE, .window = window->record->id});
    }
    struct series series = meeting_among(call, known);
    if (window) {
        window->series = series;
        window->fences = 0;
    }
    mpi_unlock();
}

void window_freeing(struct call *call, const void *handle)
{
    call->window = handle ? mpi_take_handle(&by_handle, mpi_handle_at(handle, 0)) : NULL;
}

void window_freed(struct call *call)
{
    struct window *window = call->window;
    if (!window)
        return;
    mpi_lock();
    close_all_transfers(call, window);
    meeting_in(call, &window->series);
    epochs_clear(&window->epochs);
    if (call->is_recorded)
        call_emit(call, AT_END,
                  &(struct event){.kind = EVENT_WINDOW_DESTROY, .window = window->record->id});
    window->next_spare = spare_windows;
    spare_windows = window;
    mpi_unlock();
}

static void transfer(struct call *call, mpi_handle handle, int target, struct event event)
{
    if (!call->is_recorded || target == PEER_NONE)
        return;
    mpi_lock();
    struct window *window = table_get(&by_handle, handle);
    if (window) {
        event.window = window->record->id;
        event.peer = target;
        event.request = window->last_transfer = window->last_transfer % (UINT32_MAX - 1) + 1;
        open_transfer(window, target, event.request);
        call_emit(call, AT_START, &event);
    }
    mpi_unlock();
}

void window_put(struct call *call, mpi_handle handle, int target, int64_t count, mpi_handle type)
{
    uint64_t bytes = mpi_bytes(count, type);
    transfer(call, handle, target, (struct event){.kind = EVENT_PUT, .bytes = bytes});
}

void window_get(struct call *call, mpi_handle handle, int target, int64_t count, mpi_handle type)
{
    uint64_t bytes = mpi_bytes(count, type);
    transfer(call, handle, target, (struct event){.kind = EVENT_GET, .bytes = bytes});
}

void window_atomic(struct call *call, mpi_handle handle, int target, OTF2_RmaAtomicType operation,
                   uint64_t sent, uint64_t received)
{
    struct event event = {
        .kind = EVENT_ATOMIC, .operation = operation, .bytes = sent, .received = received};
    transfer(call, handle, target, event);
}

void window_fenced(struct call *call, mpi_handle handle)
{
    mpi_lock();
    struct window *window = table_get(&by_handle, handle);
    if (window) {
        window->fences++;
        if (call->is_recorded)
            call_emit(call, AT_START, &(struct event){.kind = EVENT_FENCE_BEGIN});
        close_all_transfers(call, window);
        if (call->is_recorded)
            call_emit(call, AT_END,
                      &(struct event){.kind = EVENT_FENCE_END,
                                      .window = window->record->id,
                                      .count = window->fences});
    }
    mpi_unlock();
}

void window_epoch_opened(struct call *call, mpi_handle handle, enum epoch_step step,
                         mpi_handle group)
{
    mpi_lock();
    struct window *window = table_get(&by_handle, handle);
    if (window) {
        epochs_open(&window->epochs, step, group);
        epochs_step(call, &window->epochs, window->record->id, step);
    }
    mpi_unlock();
}

void window_epoch_closed(struct call *call, mpi_handle handle, enum epoch_step step)
{
    mpi_lock();
    struct window *window = table_get(&by_handle, handle);
    if (window && step == EPOCH_COMPLETE)
        close_all_transfers(call, window);
    if (window)
        epochs_step(call, &window->epochs, window->record->id, step);
    mpi_unlock();
}

static void emit_for_target(struct call *call, enum moment moment, const struct window *window,
                            int target, struct event event)
{
    event.window = window->record->id;
    event.peer = target == PEER_ANY ? ALL_PEERS : (uint32_t)target;
    if (call->is_recorded && target != PEER_NONE)
        call_emit(call, moment, &event);
}

void window_locked(struct call *call, mpi_handle handle, int target, bool is_exclusive)
{
    mpi_lock();
    const struct window *window = table_get(&by_handle, handle);
    if (window)
        emit_for_target(
            call, AT_START, window, target,
            (struct event){.kind = EVENT_WINDOW_LOCK,
                           .operation = is_exclusive ? OTF2_LOCK_EXCLUSIVE : OTF2_LOCK_SHARED});
    mpi_unlock();
}

void window_completed(struct call *call, mpi_handle handle, int target, enum event_kind kind)
{
    mpi_lock();
    struct window *window = table_get(&by_handle, handle);
    if (window && target == PEER_ANY)
        close_all_transfers(call, window);
    else if (window)
        close_transfers(call, window, table_get(&window->targets, target));
    if (window)
        emit_for_target(call, AT_END, window, target, (struct event){.kind = kind});
    mpi_unlock();
}
