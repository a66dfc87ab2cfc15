#include "runtime/core/schedules.h"

#include "runtime/attendant/schedstat.h"
#include "runtime/core/core_speed.h"
#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"

/* A program that pauses all the time would pay for it: past this, its threads are given up. */
enum { FREE_READINGS = 4096, NS_PER_READING = 500000 };

static struct lock lock;
static bool is_counting = true;
static bool is_given_up;
static uint64_t switch_readings;

/* After a window has closed, the monitor's last reading stands. */
static bool is_recording(void)
{
    return process_is_recording() && !LOAD(process.record->end_ticks);
}

static bool read_thread(struct schedule_record *record, struct schedule_reading *reading)
{
    if (!schedstat_read(BOARD.pid, record->tid, reading))
        return false;
    /* The file's figure for a running thread is as old as the scheduler's last tick. */
    uint64_t cpu_ns = clock_ns(clock_of_thread(record->tid));
    reading->cpu_ns = cpu_ns ? cpu_ns : reading->cpu_ns;
    schedstat_note_cores(record, record->tid);
    return true;
}

static void open_stretch(struct schedule_record *record)
{
    if (record->tid && !record->is_open && !is_given_up && read_thread(record, &record->since))
        STORE(record->is_open, true);
}

static void close_stretch(struct schedule_record *record)
{
    if (!record->is_open)
        return;
    struct schedule_reading now;
    struct schedule_reading total =
        read_thread(record, &now) ? schedule_total_at(record, &now) : schedule_total(record);
    STORE(record->is_open, false);
    SIGNAL_FENCE();
    record->counted = total;
}

static struct schedule_record *create_record(uint32_t thread)
{
    uint64_t offset;
    struct schedule_record *record = state_reserve_placed(sizeof *record, &offset);
    if (!record)
        return NULL;
    record->thread = thread;
    record->earlier_offset = BOARD.schedule_offset;
    state_publish(record, RECORD_SCHEDULE);
    STORE(BOARD.schedule_offset, offset);
    return record;
}

void schedules_thread_start(struct thread *thread)
{
    lock_take(&lock);
    if (!thread->schedule)
        thread->schedule = create_record(thread->record->id);
    if (thread->schedule) {
        thread->work = (struct work_watch){.lost_ticks = thread->work.lost_ticks};
        STORE(thread->schedule->tid, (int32_t)SYS(gettid));
        if (is_counting && is_recording())
            open_stretch(thread->schedule);
    }
    lock_release(&lock);
}

void schedules_thread_stop(struct thread *thread)
{
    if (!thread->schedule || !is_recording())
        return;
    lock_take(&lock);
    close_stretch(thread->schedule);
    STORE(thread->schedule->tid, 0);
    lock_release(&lock);
}

static void forget_all(void)
{
    for (struct thread *thread = threads_all(); thread; thread = thread->next)
        if (thread->schedule) {
            STORE(thread->schedule->is_open, false);
            thread->schedule->counted = (struct schedule_reading){0};
        }
}

static void switch_all(void)
{
    for (struct thread *thread = threads_all(); thread; thread = thread->next)
        if (thread->schedule && thread->schedule->tid) {
            (is_counting ? open_stretch : close_stretch)(thread->schedule);
            switch_readings++;
        }
    uint64_t elapsed_ns = clock_ns(CLOCK_MONOTONIC_RAW) - process.record->start.steady_ns;
    is_given_up = switch_readings > FREE_READINGS + elapsed_ns / NS_PER_READING;
    if (is_given_up)
        forget_all();
}

void schedules_set_counting(bool counts)
{
    /* The child of a fork may find the lock held. */
    if (LOAD(process.phase) == PHASE_ENDED)
        return;
    lock_take(&lock);
    bool changes = counts != is_counting;
    is_counting = counts;
    if (changes && !is_given_up && is_recording())
        switch_all();
    lock_release(&lock);
}

void schedules_restart(void)
{
    if (!is_recording())
        return;
    lock_take(&lock);
    forget_all();
    is_counting = is_given_up = false;
    switch_readings = 0;
    lock_release(&lock);
}

static bool is_counted(const struct schedule_record *record)
{
    return record && LOAD(record->is_open) && is_recording();
}

void schedules_note_speed(struct thread *thread, uint64_t now)
{
    if (is_counted(thread->schedule))
        core_speed_note(thread->schedule, &thread->work.speed, now);
}

RARE void schedules_note_work(struct thread *thread)
{
    struct work_watch *work = &thread->work;
    struct schedule_record *record = thread->schedule;
    uint64_t now = clock_ticks();
    uint64_t since_ticks = work->absence.ticks;
    uint64_t absent = absence_read(&work->absence, now);
    uint64_t lost =
        absent > work->call_ticks && !work->has_untimed_call ? absent - work->call_ticks : 0;
    /* The reading itself may have cost the core. */
    if (work->absence.ticks > now + absence_period_ticks())
        lost += work->absence.ticks - now;
    work->call_ticks = 0;
    work->has_untimed_call = false;
    work->due_ticks = work->absence.ticks + absence_period_ticks();
    schedules_note_speed(thread, now);
    if (!lost || !is_counted(record) || since_ticks < record->since.ticks)
        return;
    work->lost_ticks += lost;
    record->working_ready_ms = clock_ticks_to_ns(work->lost_ticks) / 1000000;
}
