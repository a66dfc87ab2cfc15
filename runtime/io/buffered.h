/*
 * The program's own calls on a buffered file, most of which never reach the kernel. All are
 * counted. Since one may cost less than reading the clock, only some in a long run of them are
 * timed, and those stand for the others. Their time goes to the file's region, as no visit.
 */
#pragma once

#include "runtime/io/descriptors.h"

enum { RECENT_TALLIES = 32, LARGE_CALL_BYTES = 1024 };

/* After so many, the rest of a statement's list is taken to be at hand too. */
enum { MOST_QUICK_ITEMS = 32 };

/* One thread's calls on one file, in one direction. */
struct tally {
    struct file *file;
    struct buffered_record *record;
    struct region *region;
    uint64_t untimed_calls; /* these two: what no region has been charged yet */
    uint64_t owed_ticks;
    uint64_t call_cost; /* of a usual call, in parts of a tick */
};

/* A run is a thread's buffered calls with no event in between, but for the kernel's transfers. */
struct buffering {
    uint64_t run_ticks; /* the thread's time, for as long as the run lasts */
    uint32_t countdown; /* of calls, to the next that is timed */
    uint32_t owing;     /* a bit for each of the recent ones */
    struct tally *recent[RECENT_TALLIES];
    uint64_t run_calls;
    uint32_t stride;
    uint64_t gap_cost;       /* of the caller's code between two calls, in parts of a tick */
    uint64_t least_gap_cost; /* that can be told from none */
    uint64_t return_ticks;   /* of the last call, if the gap after it is to be timed; else 0 */
    uint64_t clock_ticks;    /* what reading the clock adds to a time */
    struct timed_call {
        uint32_t slot;
        bool is_open;
        bool is_usual;
        uint64_t start_ticks; /* later by the time that was the caller's */
        uint64_t left_ticks;  /* when a statement went back to the caller's code; else 0 */
        uint32_t quick_items; /* in a row, that the caller had at hand */
        uint32_t readings;    /* of the clock, in its time */
    } timed;
    bool is_at_transfer; /* one has come just before or after what is owed */
    bool is_in_statement;
    uint32_t statement_slot;
    struct absence absence;
    struct table tallies;
};

enum call_size { CALL_SMALL, CALL_LARGE };

static inline unsigned tally_slot(int descriptor, enum io_direction direction)
{
    return ((unsigned)descriptor * 2 + direction) % RECENT_TALLIES;
}

bool buffered_begin_slowly(int descriptor, enum io_direction direction, enum call_size size,
                           uintptr_t position);

/* Returns whether the call is timed, and so needs buffered_end. All of these keep errno. */
ALWAYS_INLINE bool buffered_begin(int descriptor, enum io_direction direction, enum call_size size,
                                  uintptr_t position)
{
    const struct file *file = descriptor_last_file(descriptor);
    if (file == NO_FILE)
        return false;
    struct thread *thread = thread_self();
    struct buffering *run = thread->buffering;
    unsigned slot = tally_slot(descriptor, direction);
    struct tally *tally = run ? run->recent[slot] : NULL;
    if (UNLIKELY(!tally || tally->file != file || !run->countdown || size == CALL_LARGE ||
                 thread->mark | __atomic_load_n(&thread->attention, __ATOMIC_RELAXED) ||
                 run->run_ticks != thread->record->last_ticks))
        return buffered_begin_slowly(descriptor, direction, size, position);
    run->countdown--;
    run->owing |= 1u << slot;
    tally->untimed_calls++;
    tally->record->calls++;
    return false;
}

void buffered_end(uintptr_t position);

/* For a call that is sure to end, and may fill the buffer many times. */
void buffered_begin_statement(int descriptor, enum io_direction direction, uintptr_t position);
void buffered_end_statement(uintptr_t position);

void buffered_note_leaving(struct buffering *run);
void buffered_note_entering(struct buffering *run);

/* Within a statement, the time from the first of these to the second is the caller's. */
ALWAYS_INLINE void buffered_leave_library(void)
{
    struct buffering *run = thread_self()->buffering;
    if (run && run->timed.is_open && run->is_in_statement &&
        run->timed.quick_items < MOST_QUICK_ITEMS)
        buffered_note_leaving(run);
}

ALWAYS_INLINE void buffered_enter_library(void)
{
    struct buffering *run = thread_self()->buffering;
    if (run && run->timed.left_ticks)
        buffered_note_entering(run);
}

/* For a busy thread, around the recording of a call to the kernel. */
void buffered_before_transfer(struct thread *thread, uint64_t start_ticks);
void buffered_after_transfer(struct thread *thread);
