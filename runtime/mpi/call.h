/*
 * One call of an MPI function, from the wrapper's start to its end.
 *
 * Its events are written after the real call has returned, so a call that fails leaves none and
 * only arguments that MPI has accepted are read. Those that carry the time of the call's start
 * must come before those of its end.
 */
#pragma once

#include "runtime/core/stack.h"
#include "runtime/mpi/library.h"
#include "runtime/system/clock.h"

struct caller {
    uintptr_t address;
    uintptr_t position; /* on the machine's stack */
};

#define CALLER \
    ((struct caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()})

struct call {
    struct thread *thread;
    struct region *region; /* NULL if a filter excludes the function */
    bool is_recorded;      /* neither excluded nor paused */
    uint8_t level;         /* how many calls are open around it */
    size_t depth;          /* of its frame, or 0 if it has none */
    int result;
    struct caller caller;
    uint64_t start_ticks;
    uint64_t end_ticks;
    MPI_Request *request; /* where a non-blocking call returns its request */
    union {
        struct comm *comm;
        struct window *window;
        struct file *file;
    };
    int held_count;
    MPI_Request *held;    /* the requests as they were before the call */
    MPI_Request *current; /* and the program's own array */
    MPI_Status status;
    size_t staged_count;
    uintptr_t before; /* not 0 in a call from one of MPI's callbacks; then also: */
    struct outcall outer_call;
    struct awaited outer_awaited;
};

bool call_begin(struct call *call, enum mpi_function function, struct caller caller);
void call_end(struct call *call);

/* A poll is entered only once it is known to have found something. */
bool call_begin_poll(struct call *call, enum mpi_function function, struct caller caller);

/* If nothing was found, merges the poll into the thread's run of them and ends the call. */
bool call_poll_found(struct call *call, bool found);

ALWAYS_INLINE void call_out(struct call *call)
{
    thread_call_out(call->thread, call->caller.position,
                    (struct outcall){call->caller.address, call->region, false, call->level});
}

ALWAYS_INLINE bool call_back(struct call *call, int result)
{
    call->result = result;
    call->end_ticks = call->region ? clock_ticks() : 0;
    return thread_call_back(call->thread, call->caller.position);
}

enum moment { AT_START, AT_END };

/* Returns the place for the event's fields. */
uint32_t *call_stage(struct call *call, enum moment moment, enum event_kind kind);

ALWAYS_INLINE void call_emit_now(struct call *call, enum moment moment, const struct event *event)
{
    if (moment == AT_END && call->region)
        thread_advance(call->thread, call->end_ticks);
    emit(call->thread, event);
}

/* An event may need a flush. Where the caller may hold mpi_lock, it waits for the call's end. */
ALWAYS_INLINE void call_emit(struct call *call, enum moment moment, const struct event *event)
{
    if (UNLIKELY(mpi.is_threaded))
        event_encode_fields(call_stage(call, moment, event->kind), event);
    else
        call_emit_now(call, moment, event);
}

/* A truncated message is an error, but it has been received. */
static inline bool error_allows_message(int error)
{
    return error == MPI_SUCCESS || error == MPI_ERR_TRUNCATE;
}

/* Stand-ins for statuses that the program ignores. */
static inline MPI_Status *call_status(struct call *call, MPI_Status *status)
{
    return status == MPI_STATUS_IGNORE ? &call->status : status;
}

static inline MPI_Status *call_statuses(struct call *call, MPI_Status *statuses)
{
    return statuses == MPI_STATUSES_IGNORE && call->held_count
               ? (MPI_Status *)(call->held + call->held_count)
               : statuses;
}
