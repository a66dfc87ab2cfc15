#include "runtime/mpi/windows.h"

#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"
#include "runtime/mpi/comms.h"

struct window {
    struct window_record *record;
    uint32_t last_transfer;
    struct list open_transfers; /* each a target and a transfer's number, in a pointer's bits */
    struct window *next_spare;
};

static struct table by_handle;
static struct window *spare_windows;
static uint32_t window_count;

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

void window_created(struct call *call, MPI_Comm comm, MPI_Win handle)
{
    struct comm *known = comm_of(comm);
    if (!known || known->is_foreign)
        return;
    mpi_lock();
    struct window *window = take_window();
    if (window && table_set(&by_handle, (uintptr_t)handle, window)) {
        window->record->comm = known->record->id;
        window->record->identity = hash_mix(known->record->identity, ++known->windows);
        state_publish(window->record, RECORD_WINDOW);
        if (call->is_recorded)
            emit(call->thread,
                 &(struct event){.kind = EVENT_WINDOW_CREATE, .window = window->record->id});
    }
    mpi_unlock();
}

void window_freed(struct call *call, MPI_Win handle)
{
    mpi_lock();
    struct window *window = table_get(&by_handle, (uintptr_t)handle);
    if (window) {
        if (call->is_recorded)
            emit(call->thread,
                 &(struct event){.kind = EVENT_WINDOW_DESTROY, .window = window->record->id});
        table_remove(&by_handle, (uintptr_t)handle);
        window->open_transfers.count = 0;
        window->next_spare = spare_windows;
        spare_windows = window;
    }
    mpi_unlock();
}

static void transfer(struct call *call, MPI_Win handle, int target, struct event event,
                     uint64_t sent, uint64_t received)
{
    if (!call->is_recorded || target == MPI_PROC_NULL)
        return;
    mpi_lock();
    struct window *window = table_get(&by_handle, (uintptr_t)handle);
    if (window) {
        event.window = window->record->id;
        event.peer = target;
        event.request = window->last_transfer = window->last_transfer % (UINT32_MAX - 1) + 1;
        list_add(&window->open_transfers, (void *)((uintptr_t)target << 32 | event.request));
        call->thread->top->node->bytes_sent += sent;
        call->thread->top->node->bytes_received += received;
        emit(call->thread, &event);
    }
    mpi_unlock();
}

void window_put(struct call *call, MPI_Win handle, int target, int count, MPI_Datatype type)
{
    uint64_t bytes = mpi_bytes(count, type);
    transfer(call, handle, target, (struct event){.kind = EVENT_PUT, .bytes = bytes}, bytes, 0);
}

void window_get(struct call *call, MPI_Win handle, int target, int count, MPI_Datatype type)
{
    uint64_t bytes = mpi_bytes(count, type);
    transfer(call, handle, target, (struct event){.kind = EVENT_GET, .bytes = bytes}, 0, bytes);
}

void window_atomic(struct call *call, MPI_Win handle, int target, OTF2_RmaAtomicType operation,
                   uint64_t sent, uint64_t received)
{
    struct event event = {
        .kind = EVENT_ATOMIC, .operation = operation, .bytes = sent, .received = received};
    transfer(call, handle, target, event, sent, received);
}

void window_completed(struct call *call, MPI_Win handle, int target)
{
    mpi_lock();
    struct window *window = table_get(&by_handle, (uintptr_t)handle);
    size_t kept = 0;
    call_reach_end(call);
    for (size_t index = 0; window && index < window->open_transfers.count; index++) {
        uintptr_t open = (uintptr_t)window->open_transfers.items[index];
        if (target != MPI_ANY_SOURCE && (int)(open >> 32) != target)
            window->open_transfers.items[kept++] = (void *)open;
        else if (call->is_recorded)
            emit(call->thread, &(struct event){.kind = EVENT_TRANSFER_COMPLETE,
                                               .window = window->record->id,
                                               .request = (uint32_t)open});
    }
    if (window)
        window->open_transfers.count = kept;
    mpi_unlock();
}
