#include "runtime/mpi/requests.h"

#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"
#include "runtime/mpi/messages.h"
#include "runtime/mpi/unrecorded.h"

enum request_kind { REQUEST_SEND, REQUEST_RECEIVE, REQUEST_COLLECTIVE };
enum request_start { START_RECORDED, START_PAUSED, START_EXCLUDED };

struct request {
    enum request_kind kind;
    enum request_start start;
    bool is_persistent;
    uint32_t id;
    struct comm *comm;
    int peer;
    int tag;
    uint32_t operation;
    uint64_t bytes;
    uint64_t received;
    struct request_record *record;
    /* Open MPI gives one handle to all requests that finish at once: they queue behind it. */
    struct request *next;
    struct request *last;
    int index;          /* among those of a call, while its handle is being changed */
    bool is_unreported; /* it is in that list */
    struct request *next_unreported;
};

static struct table by_handle;
static struct request *unreported; /* receives that were posted in a pause, the last first */
static struct request *spare_requests;
static uint32_t last_id;

ALWAYS_INLINE void attach(MPI_Request handle, struct request *request)
{
    request->next = NULL;
    request->last = request;
    struct request *first = table_get(&by_handle, (uintptr_t)handle);
    if (first)
        first->last = first->last->next = request;
    else
        table_set(&by_handle, (uintptr_t)handle, request);
}

/* `request` is the first in its handle's queue. */
ALWAYS_INLINE void detach(MPI_Request handle, struct request *request)
{
    if (request->next) {
        request->next->last = request->last;
        table_slot(&by_handle, (uintptr_t)handle)->value = request->next;
    } else {
        table_remove(&by_handle, (uintptr_t)handle);
    }
}

ALWAYS_INLINE struct request *create(struct call *call, enum request_kind kind, struct comm *comm)
{
    struct request *request = spare_requests;
    if (LIKELY(request)) {
        spare_requests = request->next;
    } else {
        request = memory_take(sizeof *request);
        if (!request || !(request->record = state_reserve(sizeof *request->record, 1)))
            return NULL;
        state_publish(request->record, RECORD_REQUEST);
    }
    request->kind = kind;
    request->is_persistent = false;
    request->comm = comm;
    comm->users++;
    attach(*call->request, request);
    return request;
}

ALWAYS_INLINE void destroy(MPI_Request handle, struct request *request)
{
    detach(handle, request);
    comm_release(request->comm);
    request->record->active = false;
    request->next = spare_requests;
    spare_requests = request;
}

ALWAYS_INLINE void activate(struct call *call, struct request *request)
{
    request->start = call->is_recorded && !request->comm->is_foreign ? START_RECORDED
                     : call->region && !request->comm->is_foreign    ? START_PAUSED
                                                                     : START_EXCLUDED;
    last_id = last_id == UINT32_MAX - 1 ? 1 : last_id + 1;
    request->id = last_id;
    request->record->active = true;
}

ALWAYS_INLINE void start_send(struct call *call, struct request *request)
{
    activate(call, request);
    if (message_count_sent(call, request->comm, request->peer, request->tag, request->bytes))
        call_emit(call, AT_START,
                  &(struct event){.kind = EVENT_ISEND,
                                  .comm = request->comm->record->id,
                                  .peer = request->peer,
                                  .tag = request->tag,
                                  .request = request->id,
                                  .bytes = request->bytes});
}

ALWAYS_INLINE void start_receive(struct call *call, struct request *request)
{
    activate(call, request);
    if (request->start == START_RECORDED) {
        call_emit(call, AT_END,
                  &(struct event){.kind = EVENT_IRECV_REQUEST, .request = request->id});
    } else if (request->start == START_PAUSED) {
        if (!request->is_unreported) {
            request->is_unreported = true;
            request->next_unreported = unreported;
            unreported = request;
        }
        unrecorded_is_pending = true;
    }
}

void send_requested(struct call *call, MPI_Comm comm, int destination, int tag, int count,
                    MPI_Datatype type, bool is_persistent)
{
    struct comm *known = destination == MPI_PROC_NULL ? NULL : comm_of(comm);
    if (!known)
        return;
    uint64_t bytes = mpi_bytes(count, type);
    mpi_lock();
    struct request *request = create(call, REQUEST_SEND, known);
    if (request) {
        request->is_persistent = is_persistent;
        request->peer = destination;
        request->tag = tag;
        request->bytes = bytes;
        awaited_set(&request->record->awaited, known, destination, tag, MPI_PROC_NULL, 0);
        if (!is_persistent)
            start_send(call, request);
    }
    mpi_unlock();
}

ALWAYS_INLINE void request_receive(struct call *call, struct comm *comm, int source, int tag,
                                   bool is_persistent)
{
    struct request *request = create(call, REQUEST_RECEIVE, comm);
    if (!request)
        return;
    request->is_persistent = is_persistent;
    request->peer = source;
    request->tag = tag;
    awaited_set(&request->record->awaited, comm, MPI_PROC_NULL, 0, source, tag);
    if (!is_persistent)
        start_receive(call, request);
}

void receive_requested(struct call *call, MPI_Comm comm, int source, int tag, bool is_persistent)
{
    struct comm *known = source == MPI_PROC_NULL ? NULL : comm_of(comm);
    if (!known)
        return;
    mpi_lock();
    request_receive(call, known, source, tag, is_persistent);
    mpi_unlock();
}

void matched_requested(struct call *call)
{
    if (!call->comm)
        return;
    mpi_lock();
    if (call->result == MPI_SUCCESS)
        request_receive(call, call->comm, MPI_ANY_SOURCE, MPI_ANY_TAG, false);
    comm_release(call->comm);
    mpi_unlock();
}

void collective_requested(struct call *call, struct comm *comm, const struct event *end)
{
    mpi_lock();
    struct request *request = create(call, REQUEST_COLLECTIVE, comm);
    if (request) {
        request->peer = (int)end->peer;
        request->operation = end->operation;
        request->bytes = end->bytes;
        request->received = end->received;
        request->record->awaited = call->thread->record->awaited;
        activate(call, request);
        if (request->start == START_RECORDED)
            call_emit(call, AT_START,
                      &(struct event){.kind = EVENT_ICOLLECTIVE_REQUEST, .request = request->id});
    }
    mpi_unlock();
}

/* MPI_Start may replace a handle, and give the old one to the next request of the same call. */
static void follow_handles(struct call *call)
{
    struct request *moved = NULL;
    for (int index = 0; index < call->held_count; index++) {
        struct request *request = call->held[index] != call->current[index]
                                      ? table_get(&by_handle, (uintptr_t)call->held[index])
                                      : NULL;
        if (request) {
            detach(call->held[index], request);
            request->index = index;
            request->next = moved;
            moved = request;
        }
    }
    for (struct request *next; moved; moved = next) {
        next = moved->next;
        attach(call->current[moved->index], moved);
    }
}

void requests_started(struct call *call)
{
    mpi_lock();
    follow_handles(call);
    /* Sends first, since they carry the time of the call's start. */
    for (enum request_kind kind = REQUEST_SEND; kind <= REQUEST_RECEIVE; kind++)
        for (int index = 0; index < call->held_count; index++) {
            struct request *request = table_get(&by_handle, (uintptr_t)call->current[index]);
            if (request && request->is_persistent && request->kind == kind)
                (kind == REQUEST_SEND ? start_send : start_receive)(call, request);
        }
    mpi_unlock();
}

ALWAYS_INLINE void mark_awaited(struct call *call)
{
    struct thread_record *thread = call->thread->record;
    thread->awaited.instance = ++call->thread->waits;
    thread->awaited.kind = BLOCKED_REQUESTS;
    mpi_lock();
    for (int index = 0; index < call->held_count; index++) {
        struct request *request = table_get(&by_handle, (uintptr_t)call->held[index]);
        if (request && !request->next) {
            request->record->thread = thread->id;
            request->record->wait = thread->awaited.instance;
        }
    }
    mpi_unlock();
}

void requests_hold(struct call *call, int count, MPI_Request *handles, bool blocks)
{
    if (count <= 0 || !handles)
        return;
    struct scratch_space *space = &call->thread->call_spaces[call->level];
    size_t bytes = count * (sizeof(MPI_Request) + sizeof(MPI_Status));
    if (UNLIKELY(bytes > space->size) && !scratch_grow(space, bytes)) {
        process_give_up(-ENOMEM);
        return;
    }
    call->held = space->bytes;
    call->held_count = count;
    call->current = handles;
    for (int index = 0; index < count; index++)
        call->held[index] = handles[index];
    /* A poll over many requests must stay cheap; a spin on a few can still be explained. */
    if (blocks || count <= 4)
        mark_awaited(call);
}

ALWAYS_INLINE void write_end(struct call *call, const struct event *event)
{
    if (UNLIKELY(call->thread->paused)) {
        /* Its fields, so that the usual path need not build the event in memory. */
        uint32_t fields[EVENT_MAX_WORDS];
        event_encode_fields(fields, event);
        unrecorded_defer(event->kind, fields);
        return;
    }
    call_emit(call, AT_END, event);
}

ALWAYS_INLINE void complete_receive(struct call *call, struct request *request,
                                    const MPI_Status *status)
{
    if (request->start == START_RECORDED) {
        if (!call->thread->paused)
            message_add_received(call, request->comm, status);
        write_end(call, &(struct event){.kind = EVENT_IRECV,
                                        .comm = request->comm->record->id,
                                        .peer = status->MPI_SOURCE,
                                        .tag = status->MPI_TAG,
                                        .request = request->id,
                                        .bytes = mpi_status_bytes(status)});
    } else if (request->comm->is_foreign) {
        process.record->foreign_messages++;
    } else if (request->start == START_EXCLUDED ||
               !unrecorded_add(EVENT_SKIPPED_RECEIVES, request->comm, status->MPI_SOURCE,
                               status->MPI_TAG)) {
        message_hide(request->comm, status->MPI_SOURCE, status->MPI_TAG, false);
    }
}

ALWAYS_INLINE void complete(struct call *call, int index, const MPI_Status *status, int error)
{
    struct request *request = table_get(&by_handle, (uintptr_t)call->held[index]);
    if (!request || !request->record->active)
        return;
    bool is_void = !error_allows_message(error) ||
                   (request->kind == REQUEST_RECEIVE && mpi_status_is_cancelled(status));
    if (request->kind == REQUEST_RECEIVE && !is_void)
        complete_receive(call, request, status);
    else if (request->start != START_RECORDED)
        ;
    else if (request->kind == REQUEST_COLLECTIVE)
        write_end(call, &(struct event){.kind = EVENT_ICOLLECTIVE_COMPLETE,
                                        .comm = request->comm->record->id,
                                        .peer = request->peer,
                                        .request = request->id,
                                        .operation = request->operation,
                                        .bytes = request->bytes,
                                        .received = request->received});
    else if (is_void || mpi_status_is_cancelled(status))
        write_end(call, &(struct event){.kind = EVENT_CANCELLED, .request = request->id});
    else
        write_end(call, &(struct event){.kind = EVENT_ISEND_COMPLETE, .request = request->id});
    request->record->active = false;
    if (!request->is_persistent)
        destroy(call->held[index], request);
}

void requests_completed_one(struct call *call, int index, const MPI_Status *status)
{
    if (index < 0 || index >= call->held_count ||
        (!error_allows_message(call->result) && call->current[index] != mpi.request_null))
        return;
    mpi_lock();
    complete(call, index, status, call->result);
    mpi_unlock();
}

void requests_completed(struct call *call, const int *count, const int *indices,
                        const MPI_Status *statuses)
{
    if (!call->held_count || (call->result != MPI_SUCCESS && call->result != MPI_ERR_IN_STATUS))
        return;
    mpi_lock();
    for (int done = 0; done < *count; done++) {
        int error = call->result == MPI_SUCCESS ? MPI_SUCCESS : statuses[done].MPI_ERROR;
        if (error != MPI_ERR_PENDING)
            complete(call, indices ? indices[done] : done, &statuses[done], error);
    }
    mpi_unlock();
}

void request_freed(struct call *call)
{
    mpi_lock();
    struct request *request =
        call->held_count ? table_get(&by_handle, (uintptr_t)*call->held) : NULL;
    if (request && request->record->active) {
        /* A freed receive still takes a message, but nobody will learn which. */
        if (request->kind == REQUEST_RECEIVE && !request->comm->is_foreign)
            message_hide(request->comm, request->peer, request->tag, false);
        else if (request->start == START_RECORDED)
            write_end(call, &(struct event){.kind = EVENT_ISEND_COMPLETE, .request = request->id});
    }
    if (request)
        destroy(*call->held, request);
    mpi_unlock();
}

void requests_report_open_receives(struct call *call)
{
    struct request *in_order = NULL;
    for (struct request *request; (request = unreported);) {
        unreported = request->next_unreported;
        request->next_unreported = in_order;
        in_order = request;
    }
    for (struct request *request = in_order; request; request = request->next_unreported) {
        request->is_unreported = false;
        if (request->record->active && request->kind == REQUEST_RECEIVE &&
            request->start == START_PAUSED) {
            request->start = START_RECORDED;
            call_emit(call, AT_START,
                      &(struct event){.kind = EVENT_IRECV_REQUEST, .request = request->id});
        }
    }
}
