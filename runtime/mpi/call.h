/*
 * One call of an MPI function, from the wrapper's start to its end.
 *
 * Its events are written after the real call has returned, so a call that fails leaves none and
 * only arguments that MPI has accepted are read. Those that carry the time of the call's start
 * must come before those of its end.
 */
#pragma once

#include "runtime/core/stack.h"
#include "runtime/mpi/sites.h"
#include "runtime/mpi/values.h"
#include "runtime/system/clock.h"

struct call {
    struct thread *thread;
    struct region *region; /* NULL if a filter excludes the function */
    bool is_recorded;      /* neither excluded nor paused */
    uint8_t level;         /* how many calls are open around it */
    size_t depth_bytes;    /* of its frame, or SIZE_MAX if it has none */
    enum outcome outcome;
    struct caller caller;
    uint64_t start_ticks;
    uint64_t end_ticks;
    const void *request; /* where a non-blocking call returns its request; then also: */
    bool is_persistent;
    union {
        struct comm *comm;
        struct window *window;
        struct open_file *file;
    };
    int held_count;
    mpi_handle *held;    /* the requests as they were before the call */
    const void *current; /* and the program's own array */
    uint64_t status[MOST_STATUS_BYTES / sizeof(uint64_t)];
    size_t staged_count;
    uintptr_t before; /* not 0 in a call from one of MPI's callbacks; then also: */
    struct outcall outer_call;
    struct awaited outer_awaited;
};

bool call_begin(struct call *call, enum mpi_function function, struct caller caller);
void call_end(struct call *call);

/* Before the end of a call that may be throttled. Its function's later calls are only counted. */
void call_note_trivial(const struct call *call);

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
    call->end_ticks = call->region ? clock_ticks() : 0;
    call->outcome = mpi_outcome_of(result);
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

/* Writes the events that wait, now. The caller does not hold mpi_lock. */
void call_emit_staged(struct call *call);

/* Stand-ins for statuses that the program ignores. */
static inline struct status *call_status(struct call *call, uintptr_t status)
{
    return status == mpi.abi.status_ignore ? (struct status *)call->status
                                           : (struct status *)status;
}

static inline struct status *call_statuses(struct call *call, uintptr_t statuses)
{
    return statuses == mpi.abi.status_ignore && call->held_count
               ? (struct status *)(call->held + call->held_count)
               : (struct status *)statuses;
}
