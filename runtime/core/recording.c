#include "runtime/core/recording.h"

#include "runtime/core/emit.h"
#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/schedules.h"
#include "runtime/core/shelter.h"

static struct lock lock;
static unsigned reasons;
static uint64_t changed_ticks;
static bool in_parallel_phase;
static bool has_parallel_phase;

static void count_parallel_time(uint64_t now)
{
    struct process_record *record = process.record;
    if (record->parallel_since && now > record->parallel_since)
        record->parallel_ticks += now - record->parallel_since;
    record->parallel_since = in_parallel_phase && !reasons ? now : 0;
    schedules_set_counting(!reasons && (in_parallel_phase || !has_parallel_phase));
}

static void set_parallel(bool is_parallel, uint64_t now)
{
    lock_take(&lock);
    if (is_parallel && !has_parallel_phase)
        schedules_restart();
    has_parallel_phase |= is_parallel;
    in_parallel_phase = is_parallel;
    count_parallel_time(now);
    lock_release(&lock);
}

void recording_set_parallel(bool is_parallel, uint64_t now)
{
    SHELTERED(set_parallel, is_parallel, now);
}

static void set_paused(enum pause_reason reason, bool paused, uint64_t now)
{
    lock_take(&lock);
    bool was_paused = reasons;
    unsigned new_reasons = paused ? reasons | reason : reasons & ~(unsigned)reason;
    bool changes = was_paused != (new_reasons != 0);
    if (changes)
        STORE(changed_ticks, now > changed_ticks ? now : changed_ticks);
    STORE(reasons, new_reasons);
    if (changes) {
        count_parallel_time(changed_ticks);
        process_set_flag(PROCESS_PAUSED_ONCE);
        threads_alert(ATTENTION_RECORDING);
    }
    lock_release(&lock);
}

void recording_pause(enum pause_reason reason, bool paused, uint64_t now)
{
    SHELTERED(set_paused, reason, paused, now);
}

bool recording_is_paused(void)
{
    return LOAD(reasons);
}

static void pause_thread(struct thread *thread)
{
    emit_uncounted(thread, &(struct event){.kind = EVENT_PAUSE});
    emit_hold(thread);
    thread->paused = 1;
}

/* The writer closed the open regions at the pause. They are entered again, as no new visits. */
static void resume_thread(struct thread *thread)
{
    thread->paused = 0;
    emit_continue(thread);
    emit_uncounted(thread, &(struct event){.kind = EVENT_RESUME});
    for (struct frame *frame = thread->frames + 1; frame <= thread->top; frame++) {
        emit_uncounted(thread, &(struct event){.kind = EVENT_ENTER, .region = frame->region->id});
        if (!frame->node->totals[0].visits)
            frame->node->totals[0].visits = 1;
    }
    emit_checkpoint(thread);
}

void recording_follow(struct thread *thread)
{
    bool paused = LOAD(reasons);
    if (paused == (thread->paused != 0))
        return;
    thread_advance(thread, LOAD(changed_ticks));
    if (paused)
        pause_thread(thread);
    else
        resume_thread(thread);
    thread->record->paused = paused;
}
