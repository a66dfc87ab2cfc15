/*
 * A recorded thread: its stack of open regions, its call paths and its place in the trace buffer.
 *
 * Only the thread itself touches this state, between thread_acquire and thread_release. Others
 * leave it word through `attention`, which it acts on at its next event.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/paths.h"
#include "runtime/core/sys.h"
#include "runtime/core/table.h"
#include "runtime/format/events.h"
#include "runtime/format/records.h"

enum attention {
    ATTENTION_RECORDING = 1 << 0, /* recording was paused, resumed or ended */
    ATTENTION_THROTTLED = 1 << 1, /* a function that may be open here has lost its hooks */
    ATTENTION_UNLOADED = 1 << 2,  /* code addresses may have changed their meaning */
    ATTENTION_JOINED = 1 << 3,    /* this worker's OpenMP team has ended */
    ATTENTION_ALWAYS = 1 << 4,    /* the clock is one that the fast paths cannot read */
};

/* Nothing is recorded on a thread that is not free: this is the guard against re-entry. */
enum activity { THREAD_FREE, THREAD_BUSY, THREAD_IN_CALL, THREAD_UNBORN, THREAD_IGNORED };

struct frame {
    struct node_record *node;
    struct region *region;
    uintptr_t token;     /* what its exit hook will present */
    uintptr_t position;  /* on the machine's stack: the frame is dead once that unwinds past it */
    uintptr_t call_site; /* a function shares it with those inlined into it */
    uint64_t sampled_since; /* 0 unless the throttle is timing this visit */
};

/* A call into MPI or libc that is recorded as one region, whatever happens inside. */
struct outcall {
    uintptr_t position;
    uintptr_t address; /* to which it returns */
    const struct region *region;
    bool is_timed; /* it reports its own time to the sampler */
};

enum { MAX_POLL_KINDS = 4 };

/* The failed polls since the thread's last other event. */
struct poll_run {
    const struct node_record *caller;
    size_t count;
    uint32_t *end; /* of its events in the buffer */
    struct poll_kind {
        struct node_record *node;
        uint32_t *fields;
        struct event event;
    } kinds[MAX_POLL_KINDS];
};

struct thread {
    uint32_t activity;
    uint32_t attention;
    struct frame *top;
    struct frame *last_frame;
    uint32_t *cursor;
    uint32_t *cursor_limit; /* at most EVENT_MAX_WORDS before the end of the chunk */
    struct thread_record *record;
    size_t paused; /* 0 or 1: picks a node's totals */
    struct paths paths;

    uint64_t unwritten_ticks; /* charged to a node, but not yet in an event */
    struct frame *frames;     /* the first is the root */
    struct chunk *chunk;      /* NULL outside a trace */
    struct chunk *scratch;    /* takes the events that are not kept */
    uint32_t *held_cursor;    /* in `chunk`, during a pause */
    uint64_t held_ticks;
    uint32_t team_serial;
    uint32_t exit_rounds;
    uint32_t unload_count;
    bool has_hooks;
    uint64_t waits;
    struct poll_run polls;
    struct outcall outcall;
    struct landing {
        const void *target;
        size_t depth;
    } landings[16]; /* of recent setjmp calls */
    struct team *spare_teams;
    struct sampler *sampler;
    struct table known_stacks; /* for a program without hooks */
    struct scratch_space {
        void *bytes;
        size_t size;
    } call_space; /* for the arrays that one MPI call needs */
    struct thread *next;
    struct thread *next_idle;
};

extern THREAD_LOCAL struct thread *current_thread;

void threads_init(void);

/* The first of all that there have been. */
struct thread *threads_all(void);

/* Leaves word for every thread. */
void threads_alert(enum attention attention);

/* The order in which a thread about to be created will be numbered. */
uint32_t thread_next_birth(void);
void thread_set_birth(uint32_t birth);

/* Keeps the calling thread out of the experiment for good. */
void thread_ignore(void);

struct thread *thread_acquire_slowly(void);

/* The calling thread, now busy; NULL if nothing may be recorded on it at present. */
ALWAYS_INLINE struct thread *thread_acquire(void)
{
    struct thread *thread = current_thread;
    if (UNLIKELY(thread->activity | __atomic_load_n(&thread->attention, __ATOMIC_RELAXED)))
        return thread_acquire_slowly();
    thread->activity = THREAD_BUSY;
    SIGNAL_FENCE();
    return thread;
}

ALWAYS_INLINE void thread_release(struct thread *thread)
{
    SIGNAL_FENCE();
    thread->activity = THREAD_FREE;
}

ALWAYS_INLINE void thread_call_out(struct thread *thread, struct outcall call)
{
    thread->outcall.position = call.position;
    thread->outcall.address = call.address;
    thread->outcall.region = call.region;
    thread->outcall.is_timed = call.is_timed;
    SIGNAL_FENCE();
    thread->activity = THREAD_IN_CALL;
}

/* Returns false if the thread is no longer recorded, as in the child of a fork. */
ALWAYS_INLINE bool thread_call_back(struct thread *thread)
{
    if (UNLIKELY(current_thread != thread))
        return false;
    thread->activity = THREAD_BUSY;
    SIGNAL_FENCE();
    return true;
}
