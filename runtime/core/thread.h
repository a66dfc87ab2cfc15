/*
 * A recorded thread: its stack of open regions, its call paths and its place in the trace buffer.
 *
 * Only the thread itself touches this state, between thread_acquire and thread_release. Others
 * leave it word through `attention`, which it acts on at its next event.
 *
 * A position is an address on the machine's stack. Those who acquire a thread give the position
 * from which the program called them, so that it shows if the program has since left them behind.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/absence.h"
#include "runtime/core/buffer.h"
#include "runtime/core/core_speed.h"
#include "runtime/core/memory.h"
#include "runtime/core/monitor.h"
#include "runtime/core/paths.h"
#include "runtime/core/table.h"
#include "runtime/format/events.h"
#include "runtime/format/records.h"
#include "runtime/system/sys.h"

enum attention {
    ATTENTION_RECORDING = 1 << 0, /* recording was paused, resumed or ended */
    ATTENTION_THROTTLED = 1 << 1, /* a function that may be open here has lost its hooks */
    ATTENTION_UNLOADED = 1 << 2,  /* code addresses may have changed their meaning */
    ATTENTION_JOINED = 1 << 3,    /* this worker's OpenMP team has ended */
    ATTENTION_ALWAYS = 1 << 4,    /* the clock is one that the fast paths cannot read */
    ATTENTION_STALLED = 1 << 5,   /* it has waited for a chunk */
    ATTENTION_RANGES = 1 << 6,    /* the ends of ranges were posted to it */
};

/* Nothing is recorded on a thread that is not free: this is the guard against re-entry. */
enum activity { THREAD_FREE, THREAD_BUSY, THREAD_IN_CALL, THREAD_UNBORN, THREAD_IGNORED };
enum { ACTIVITY_BITS = 7 };

/* The position of one who acquires and releases a thread within the shelter. */
enum { NOWHERE = 0 };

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
    uintptr_t address; /* to which it returns */
    const struct region *region;
    bool is_timed; /* it reports its own time to the sampler */
    uint8_t level; /* how many MPI calls are open around it */
};

enum { MAX_POLL_KINDS = 4, MAX_CALL_LEVELS = 8 };

/* The failed polls since the thread's last other event. */
struct poll_run {
    const struct node_record *caller;
    size_t count;
    uint32_t *end; /* of its events in the buffer */
    struct poll_kind {
        struct region *region;
        uint32_t *fields;
        struct event event;
    } kinds[MAX_POLL_KINDS];
};

/* The time for which a thread has waited for chunks, and which no region has been charged yet. */
struct stall {
    uint64_t end_ticks; /* 0 if there is none */
    uint64_t ticks[STALL_KINDS];
};

/*
 * Time without a core inside an MPI call may be a wait's, and cost nothing. So the thread's absence
 * is read after such calls, at most once in a period. Not before one: the kernel may take a reading
 * as its moment to switch, and the partners' wait for this thread would then look like a transfer.
 */
struct work_watch {
    uint64_t due_ticks;
    uint64_t call_since; /* 0 outside MPI */
    uint64_t call_ticks; /* since the last reading */
    uint64_t lost_ticks; /* that must have fallen outside MPI */
    struct speed_watch speed;
    bool has_untimed_call; /* since the last reading */
    struct absence absence;
};

struct checkpoint {
    const uint32_t *cursor;
    size_t depth;
    uint64_t ticks;
};

/* While a coroutine runs, the frames of the thread's own stack lie below its floor. */
struct coroutines {
    bool is_running;
    bool is_preemptive; /* contexts were switched while the thread was not free */
    size_t floor;
    uintptr_t floor_position;
    struct table parked; /* by the context that was saved */
};

struct thread {
    uintptr_t mark; /* its activity, in the low bits of the position at which that began */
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
    struct chunks_run chunks; /* that it fills in turn; none outside a trace */
    struct chunk *scratch;    /* takes the events that are not kept */
    uint32_t *held_cursor;    /* in `chunks`, during a pause */
    uint64_t held_ticks;
    struct stall stall;
    struct checkpoint checkpoint;
    struct span own_stack; /* empty if it is not known */
    struct coroutines coroutines;
    uint32_t team_serial;
    uint32_t exit_rounds;
    bool has_hooks;
    bool is_worker;   /* OpenMP started it */
    bool is_forking;  /* the threads that it starts now are workers */
    bool awaits_join; /* a team's forker is still to write to it */
    uint64_t waits;
    struct poll_run polls;
    struct outcall outcall;
    struct work_watch work;
    struct landing {
        const void *target;
        size_t depth;
    } landings[16]; /* of recent setjmp calls */
    struct team *spare_teams;
    struct held_lock {
        uintptr_t address; /* 0 in a free place */
        uint32_t acquisition;
    } held_locks[8];           /* OpenMP's */
    struct table range_depths; /* by series: how many ranges were pushed and not popped */
    uint64_t range_serial;
    struct posted_end *posted_ends;
    struct sampler *sampler;
    struct stretches *stretches;
    struct python_thread *python;
    struct buffering *buffering;
    struct schedule_record *schedule;
    struct table known_steps;  /* of the unwinder */
    struct table known_stacks; /* for a program without hooks */
    struct table gpu_origins;
    struct scratch_space call_spaces[MAX_CALL_LEVELS]; /* for the arrays that one MPI call needs */
    struct scratch_space staged_events;
    struct thread *next;
    struct thread *next_idle;
};

extern THREAD_LOCAL struct thread *current_thread;

/* In the shelter. The calling thread becomes the first. */
void threads_init(void);

/* The first of all that there have been. */
struct thread *threads_all(void);

/* Leaves word for every thread. */
void threads_alert(enum attention attention);

/* The order in which a thread about to be created will be numbered. */
uint32_t thread_next_birth(void);

/* On a new thread, before it has an event. */
void thread_set_origin(uint32_t birth, struct span stack, bool is_worker);

/* Keeps the calling thread out of the experiment for good. */
void thread_ignore(void);

extern __attribute__((visibility("hidden"))) struct thread ignored_thread;

/* An ifunc resolver's hooks may run before thread-local storage exists: the gate is shut then. */
ALWAYS_INLINE struct thread *thread_self(void)
{
    return LIKELY(LOAD(BOARD.gate) & GATE_OPEN) ? current_thread : &ignored_thread;
}

ALWAYS_INLINE enum activity thread_activity(const struct thread *thread)
{
    return thread->mark & ACTIVITY_BITS;
}

ALWAYS_INLINE uintptr_t thread_position(const struct thread *thread)
{
    return thread->mark & ~(uintptr_t)ACTIVITY_BITS;
}

/* The one place at which a thread's activity changes. One store, since a signal may come. */
ALWAYS_INLINE void thread_mark(struct thread *thread, enum activity activity, uintptr_t position)
{
    SIGNAL_FENCE();
    thread->mark = (position & ~(uintptr_t)ACTIVITY_BITS) | activity;
    SIGNAL_FENCE();
}

/* The calling thread, now busy, if it was free and has nothing to attend to. */
ALWAYS_INLINE struct thread *thread_acquire_quickly(uintptr_t position)
{
    if (UNLIKELY(LOAD(BOARD.gate) != GATE_OPEN))
        return NULL;
    struct thread *thread = current_thread;
    if (UNLIKELY(thread->mark | __atomic_load_n(&thread->attention, __ATOMIC_RELAXED)))
        return NULL;
    thread_mark(thread, THREAD_BUSY, position);
    return thread;
}

/* Whether the calling thread is surely not to be had: it is ignored, or occupied further up. */
ALWAYS_INLINE bool thread_is_deaf(uintptr_t position)
{
    return (position | ACTIVITY_BITS) < thread_self()->mark;
}

struct thread *thread_acquire_slowly(uintptr_t position);

/* The calling thread, now busy; NULL if nothing may be recorded on it at present. */
ALWAYS_INLINE struct thread *thread_acquire(uintptr_t position)
{
    struct thread *thread = thread_acquire_quickly(position);
    return LIKELY(thread) || thread_is_deaf(position) ? thread : thread_acquire_slowly(position);
}

/* The same, but also within a call out. `before` is for thread_hand_back. */
ALWAYS_INLINE struct thread *thread_borrow(uintptr_t position, uintptr_t *before)
{
    struct thread *thread = thread_acquire(position);
    *before = THREAD_FREE;
    if (LIKELY(thread) || thread_activity(thread_self()) != THREAD_IN_CALL)
        return thread;
    thread = current_thread;
    *before = thread->mark;
    thread_mark(thread, THREAD_BUSY, position);
    return thread;
}

/* For a busy thread whose time is the present. It is in schedules.c. */
void schedules_note_work(struct thread *thread);

ALWAYS_INLINE void thread_hand_back(struct thread *thread, uintptr_t before)
{
    if (!before && thread->work.call_since) {
        thread->work.call_ticks += thread->record->last_ticks - thread->work.call_since;
        thread->work.call_since = 0;
        if (UNLIKELY(thread->record->last_ticks >= thread->work.due_ticks))
            schedules_note_work(thread);
    }
    thread_mark(thread, before & ACTIVITY_BITS, before);
}

ALWAYS_INLINE void thread_release(struct thread *thread)
{
    thread_mark(thread, THREAD_FREE, NOWHERE);
}

ALWAYS_INLINE void thread_call_out(struct thread *thread, uintptr_t position, struct outcall call)
{
    if (!call.is_timed && !call.level) {
        /* A call that was left by a jump has had no end. */
        thread->work.has_untimed_call |= !call.region || thread->work.call_since;
        thread->work.call_since = thread->record->last_ticks;
    }
    thread->outcall = call;
    thread_mark(thread, THREAD_IN_CALL, position);
}

/* Returns false if the thread is no longer recorded, as in the child of a fork. */
ALWAYS_INLINE bool thread_call_back(struct thread *thread, uintptr_t position)
{
    if (UNLIKELY(current_thread != thread))
        return false;
    thread_mark(thread, THREAD_BUSY, position);
    return true;
}
