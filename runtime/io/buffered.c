#include "runtime/io/buffered.h"

#include "runtime/core/polls.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/core/state.h"
#include "runtime/system/clock.h"

enum {
    TICK_PARTS = 64,
    /* The calls after a run's last timed one stay the caller's: they are this part of it at most.
     */
    UNTIMED_PART = 32,
    TRANSFER_IN_COSTS = 256, /* what watching a transfer, and the caches that it cools, may cost */
    LONGEST_STRIDE = 1024,
    LEAST_GAP_NS = 15,
    QUICK_ITEM_IN_READINGS = 3,
    SWITCH_IN_COSTS = 2048, /* what losing the core and getting it back may take of CPU time */
    STRIDE_IN_COSTS = 512,  /* the untimed calls need take no longer than so many visits cost */
};

/* The processor would read its counter while the instructions to be timed are still under way. */
ALWAYS_INLINE uint64_t exact_ticks(void)
{
    arch_order_instructions();
    uint64_t ticks = clock_ticks();
    arch_order_instructions();
    return ticks;
}

static uint64_t least_clock_ticks(void)
{
    enum { READS = 16, TRIES = 4 };
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < TRIES; try++) {
        uint64_t start = exact_ticks();
        uint64_t end = start;
        for (int read = 0; read < READS; read++)
            end = exact_ticks();
        least = end - start < least ? end - start : least;
    }
    return least / READS;
}

/* Timing a gap is disturbed by the clock, and by missed branches, however quick the clock is. */
static void calibrate(struct buffering *run)
{
    enum { MANY_TICKS = 1 << 20 };
    run->clock_ticks = least_clock_ticks();
    uint64_t of_clock = run->clock_ticks * TICK_PARTS / 3;
    uint64_t of_branches =
        (uint64_t)LEAST_GAP_NS * TICK_PARTS * MANY_TICKS / (clock_ticks_to_ns(MANY_TICKS) + 1);
    run->least_gap_cost = of_clock > of_branches ? of_clock : of_branches;
}

static uint64_t tally_key(const struct file *file, enum io_direction direction)
{
    return (uintptr_t)file + direction;
}

static struct tally *create_tally(struct thread *thread, struct file *file,
                                  enum io_direction direction)
{
    if (!thread->buffering && (thread->buffering = memory_take(sizeof *thread->buffering)))
        calibrate(thread->buffering);
    struct tally *tally = thread->buffering ? memory_take(sizeof *tally) : NULL;
    struct buffered_record *record = tally ? state_reserve(sizeof *record, 1) : NULL;
    struct region *region = record ? file_region(file, direction) : NULL;
    if (!region)
        return NULL;
    *tally = (struct tally){file, record, region};
    record->file = file_id(file);
    record->direction = direction;
    record->thread = thread->record->id;
    state_publish(record, RECORD_BUFFERED);
    return table_set(&thread->buffering->tallies, tally_key(file, direction), tally) ? tally : NULL;
}

static struct tally *tally_of(struct thread *thread, struct file *file, enum io_direction direction)
{
    struct tally *tally = thread->buffering
                              ? table_get(&thread->buffering->tallies, tally_key(file, direction))
                              : NULL;
    return tally ? tally : SHELTERED(create_tally, thread, file, direction);
}

/* A call that lost its core, or met a page fault, must not stand for hundreds. */
static void learn_cost(const struct buffering *run, uint64_t *cost, uint64_t ticks)
{
    enum { MEMORY = 8, MOST_GROWTH = 4 };
    uint64_t parts = (ticks > run->clock_ticks ? ticks - run->clock_ticks : 0) * TICK_PARTS;
    uint64_t most = MOST_GROWTH * (*cost + process.record->visit_cost_ticks * TICK_PARTS);
    *cost = (*cost * (MEMORY - 1) + (parts < most ? parts : most)) / MEMORY;
}

#define FOR_EACH_OWING(tally, run)                                                             \
    for (uint32_t bits = (run)->owing; bits && ((tally) = (run)->recent[__builtin_ctz(bits)]); \
         bits &= bits - 1)

/* After another event, it is too late to charge the calls before it. */
static void check_run(struct thread *thread)
{
    struct buffering *run = thread->buffering;
    if (run->run_ticks == thread->record->last_ticks)
        return;
    struct tally *tally;
    FOR_EACH_OWING (tally, run)
        tally->untimed_calls = tally->owed_ticks = 0;
    run->owing = run->countdown = 0;
    run->run_calls = run->return_ticks = 0;
    run->timed.is_usual = false;
    run->run_ticks = thread->record->last_ticks;
}

/* A gap that is lost in the noise is the loop around the call, and counts as that. */
static uint64_t gap_ticks(const struct buffering *run, uint64_t calls)
{
    return run->gap_cost < run->least_gap_cost ? 0 : calls * run->gap_cost / TICK_PARTS;
}

/*
 * A few nanoseconds are hard to time, and the cost of counting a call is in no timing. So the
 * untimed calls get all that the caller's gaps leave of the time that has passed, if that is near
 * what is expected of them. If it is far more, the caller has done something else meanwhile.
 */
static uint64_t estimate_ticks(const struct buffering *run, uint64_t calls, uint64_t expected,
                               uint64_t passed)
{
    uint64_t gaps = gap_ticks(run, calls);
    uint64_t rest = passed > gaps ? passed - gaps : 0;
    uint64_t most =
        2 * expected + calls * run->clock_ticks / 2 +
        (run->is_at_transfer ? TRANSFER_IN_COSTS * process.record->visit_cost_ticks : 0);
    if (rest >= expected / 2 && rest <= most)
        return rest;
    return expected < passed ? expected : passed;
}

/* Since the run was last charged. 0 for a short time, and unless a reading came shortly before. */
static uint64_t absent_ticks(struct buffering *run, uint64_t now)
{
    uint64_t period = absence_period_ticks();
    uint64_t read_ticks = run->absence.ticks;
    uint64_t ticks = now < read_ticks + period ? 0 : absence_read(&run->absence, now);
    if (now < run->run_ticks + period || run->run_ticks > read_ticks + 2 * period)
        return 0;
    /* The kernel may have taken the last reading as its moment to switch. */
    return ticks + (read_ticks > run->run_ticks + period ? read_ticks - run->run_ticks : 0);
}

/* Time without a core falls on the calls and on the caller in the ratio of their times. */
static uint64_t share_ticks(struct buffering *run, uint64_t calls, uint64_t expected,
                            uint64_t passed, uint64_t now)
{
    uint64_t absent = absent_ticks(run, now);
    if (!absent || passed <= expected)
        return estimate_ticks(run, calls, expected, passed);
    /* What is left is known only to some microseconds. */
    uint64_t present = passed > absent ? passed - absent : 0;
    uint64_t usual = expected + gap_ticks(run, calls);
    bool is_usual = present < usual + SWITCH_IN_COSTS * process.record->visit_cost_ticks;
    return (uint64_t)((unsigned __int128)passed * expected / ((is_usual ? usual : present) + 1));
}

/* Charges what is owed, as if it had all come just before `now`. */
static void settle(struct thread *thread, uint64_t now)
{
    struct buffering *run = thread->buffering;
    uint64_t passed = now > run->run_ticks ? now - run->run_ticks : 0;
    uint64_t calls = 0;
    uint64_t owed = 0;
    uint64_t expected = 0;
    struct tally *tally;
    FOR_EACH_OWING (tally, run) {
        tally->owed_ticks = tally->owed_ticks < passed - owed ? tally->owed_ticks : passed - owed;
        owed += tally->owed_ticks;
        calls += tally->untimed_calls;
        expected += tally->untimed_calls * (tally->call_cost + 1);
    }
    uint64_t estimate =
        calls ? share_ticks(run, calls, expected / TICK_PARTS, passed - owed, now) : 0;
    uint64_t start = now - owed - estimate;
    FOR_EACH_OWING (tally, run) {
        uint64_t ticks = tally->owed_ticks;
        if (expected)
            ticks += (uint64_t)((unsigned __int128)estimate * tally->untimed_calls *
                                (tally->call_cost + 1) / expected);
        tally->untimed_calls = tally->owed_ticks = 0;
        tally->record->ticks += ticks;
        if (ticks)
            polls_add_time(thread, tally->region, start, start + ticks);
        start += ticks;
    }
    run->owing = 0;
    run->is_at_transfer = false;
    run->run_ticks = thread->record->last_ticks;
}

static void owe(struct buffering *run, unsigned slot, uint64_t start_ticks, uint64_t end_ticks)
{
    start_ticks = start_ticks > run->run_ticks ? start_ticks : run->run_ticks;
    run->recent[slot]->owed_ticks += end_ticks > start_ticks ? end_ticks - start_ticks : 0;
    run->owing |= 1u << slot;
}

/* How many calls go untimed next. It varies, or the same one of a loop's might always be timed. */
static uint32_t choose_stride(const struct buffering *run, const struct tally *tally, uint64_t now)
{
    uint64_t stride = run->run_calls / UNTIMED_PART;
    if (!stride)
        return 0;
    uint64_t enough =
        STRIDE_IN_COSTS * process.record->visit_cost_ticks * TICK_PARTS / (tally->call_cost + 1);
    stride = stride < enough ? stride : enough;
    stride = stride < LONGEST_STRIDE ? stride : LONGEST_STRIDE;
    return stride - hash_mix(0, now) % (stride / 2 + 1);
}

/* Returns whether the call is timed. */
static bool count_call(struct thread *thread, struct tally *tally, unsigned slot,
                       enum call_size size, uint64_t now)
{
    struct buffering *run = thread->buffering;
    check_run(thread);
    run->timed.is_open = false;
    if (run->recent[slot] != tally) {
        settle(thread, now);
        run->recent[slot] = tally;
    }
    tally->record->calls++;
    uint64_t return_ticks = run->return_ticks;
    run->return_ticks = 0;
    if (return_ticks && now > return_ticks) {
        /* The way out of one wrapper and into the next takes about half a reading of the clock. */
        uint64_t own_ticks = run->clock_ticks / 2;
        uint64_t ticks = now - return_ticks;
        learn_cost(run, &run->gap_cost, ticks > own_ticks ? ticks - own_ticks : 0);
        run->countdown = run->stride;
    }
    /* A file's first calls tell what one costs. */
    if (run->countdown && size == CALL_SMALL && tally->record->timed_calls >= UNTIMED_PART) {
        run->countdown--;
        tally->untimed_calls++;
        run->owing |= 1u << slot;
        return false;
    }
    tally->record->timed_calls++;
    run->timed = (struct timed_call){slot, true, size == CALL_SMALL, exact_ticks()};
    owe(run, slot, now, run->timed.start_ticks);
    return true;
}

RARE bool buffered_begin_slowly(int descriptor, enum io_direction direction, enum call_size size,
                                uintptr_t position)
{
    if (thread_is_deaf(position))
        return false;
    uint64_t now = exact_ticks();
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return false;
    struct file *file = descriptor_last_file(descriptor);
    file = thread->paused ? NULL : file ? file : file_of_descriptor(descriptor);
    struct tally *tally = file && file != NO_FILE ? tally_of(thread, file, direction) : NULL;
    if (tally)
        stack_check(thread, position);
    else if (thread->paused && thread->buffering)
        thread->buffering->countdown = 0;
    bool is_timed =
        tally && count_call(thread, tally, tally_slot(descriptor, direction), size, now);
    thread_release(thread);
    return is_timed;
}

static void end_call(struct thread *thread, uint64_t now)
{
    struct buffering *run = thread->buffering;
    struct timed_call *call = &run->timed;
    struct tally *tally = run->recent[call->slot];
    check_run(thread);
    call->is_open = false;
    uint64_t own_ticks = call->readings * run->clock_ticks;
    if (call->is_usual && now > call->start_ticks + own_ticks)
        learn_cost(run, &tally->call_cost, now - call->start_ticks - own_ticks);
    owe(run, call->slot, call->start_ticks, now);
    run->run_calls += 1 + (run->run_calls ? run->stride : 0);
    run->stride = choose_stride(run, tally, now);
    /* No later call may come to charge the rest of this one's watching. */
    if (!run->stride)
        owe(run, call->slot, now, now + run->clock_ticks);
    settle(thread, run->stride ? now : now + run->clock_ticks);
    if (run->stride) {
        run->return_ticks = exact_ticks();
        owe(run, call->slot, now, run->return_ticks);
    }
}

RARE void buffered_end(uintptr_t position)
{
    uint64_t now = exact_ticks();
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return;
    if (thread->buffering && thread->buffering->timed.is_open && !thread->paused)
        end_call(thread, now);
    thread_release(thread);
}

void buffered_begin_statement(int descriptor, enum io_direction direction, uintptr_t position)
{
    buffered_begin(descriptor, direction, CALL_SMALL, position);
    struct buffering *run = thread_self()->buffering;
    unsigned slot = tally_slot(descriptor, direction);
    if (!run || !run->recent[slot] || run->recent[slot]->file != descriptor_last_file(descriptor))
        return;
    run->statement_slot = slot;
    run->is_in_statement = true;
}

void buffered_end_statement(uintptr_t position)
{
    struct buffering *run = thread_self()->buffering;
    if (!run || !run->is_in_statement)
        return;
    run->is_in_statement = false;
    if (run->timed.is_open)
        buffered_end(position);
}

void buffered_note_leaving(struct buffering *run)
{
    run->timed.left_ticks = exact_ticks();
}

void buffered_note_entering(struct buffering *run)
{
    struct timed_call *call = &run->timed;
    uint64_t now = exact_ticks();
    bool is_quick = now < call->left_ticks + QUICK_ITEM_IN_READINGS * run->clock_ticks;
    call->start_ticks += is_quick ? 0 : now - call->left_ticks;
    call->quick_items = is_quick ? call->quick_items + 1 : 0;
    call->readings += is_quick ? 2 : 1;
    call->left_ticks = 0;
}

/* Any call but a statement may have been left by a jump or an exception, long ago. */
void buffered_before_transfer(struct thread *thread, uint64_t start_ticks)
{
    struct buffering *run = thread->buffering;
    if (!run || thread->paused)
        return;
    check_run(thread);
    if (run->is_in_statement && run->timed.is_open)
        owe(run, run->timed.slot, run->timed.start_ticks,
            run->timed.left_ticks ? run->timed.left_ticks : start_ticks);
    run->is_at_transfer = true;
    settle(thread, start_ticks);
}

void buffered_after_transfer(struct thread *thread)
{
    struct buffering *run = thread->buffering;
    if (!run || thread->paused)
        return;
    run->run_ticks = thread->record->last_ticks;
    run->is_at_transfer = true;
    run->return_ticks = 0;
    run->timed.is_usual = false;
    /* A statement that fills the buffer may be far longer than those that were timed. */
    if (run->is_in_statement)
        run->timed = (struct timed_call){run->statement_slot, true, false, run->run_ticks,
                                         .left_ticks = run->timed.left_ticks ? run->run_ticks : 0};
}
