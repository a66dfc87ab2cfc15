#include "runtime/core/thread.h"

#include <limits.h>
#include <pthread.h>

#include "runtime/core/emit.h"
#include "runtime/core/lock.h"
#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/ranges.h"
#include "runtime/core/recording.h"
#include "runtime/core/recovery.h"
#include "runtime/core/schedules.h"
#include "runtime/core/shelter.h"
#include "runtime/core/sources.h"
#include "runtime/core/stack.h"
#include "runtime/core/state.h"
#include "runtime/system/clock.h"

/* Past this many, a new thread takes over the state, and the number, of one that has ended. */
enum { DISTINCT_THREADS = 256 };

extern void *__libc_stack_end;

static struct thread unborn = {.mark = THREAD_UNBORN};
struct thread ignored_thread = {.mark = ~(uintptr_t)ACTIVITY_BITS | THREAD_IGNORED};

THREAD_LOCAL struct thread *current_thread = &unborn;
static THREAD_LOCAL uint32_t own_birth;
static THREAD_LOCAL struct span own_stack;
static THREAD_LOCAL bool is_own_worker;

static struct lock lock;
static pthread_key_t exit_key;
static struct thread *all_threads;
static struct thread *idle_threads;
static uint32_t thread_count;
static uint32_t birth_count;

uint32_t thread_next_birth(void)
{
    return ADD(birth_count, 1);
}

void thread_set_origin(uint32_t birth, struct span stack, bool is_worker)
{
    is_own_worker = is_worker;
    own_birth = birth;
    own_stack = stack;
}

void thread_ignore(void)
{
    current_thread = &ignored_thread;
}

struct thread *threads_all(void)
{
    return LOAD(all_threads);
}

void threads_alert(enum attention attention)
{
    for (struct thread *thread = threads_all(); thread; thread = thread->next)
        __atomic_fetch_or(&thread->attention, attention, __ATOMIC_SEQ_CST);
}

/* On cache lines of its own, but not on a page: that may have 64 kB. */
static struct thread *allocate(void)
{
    enum { LINE_BYTES = 256 };
    uintptr_t space = (uintptr_t)memory_take(sizeof(struct thread) + 2 * (size_t)LINE_BYTES);
    return (struct thread *)((space + LINE_BYTES - 1) & -(uintptr_t)LINE_BYTES);
}

static struct thread *create(void)
{
    struct thread *thread = allocate();
    struct thread_record *record = state_reserve(sizeof *record, 1);
    if (!thread || !record)
        return NULL;
    record->id = thread_count++;
    record->birth = record->id == 0 ? 0 : own_birth ? own_birth : thread_next_birth();
    record->last_ticks = clock_ticks();
    record->polling_node = NO_ID;
    thread->record = record;
    thread->scratch = pages_create(sizeof *thread->scratch);
    if (!thread->scratch || !paths_init(&thread->paths) || !stack_init(thread))
        return NULL;
    state_publish(record, RECORD_THREAD);
    thread->next = all_threads;
    STORE(all_threads, thread);
    return thread;
}

static struct span first_stack(void)
{
    static const uint64_t MOST_BYTES = 64ull << 30;
    uint64_t limit = sys_limit(RLIMIT_STACK);
    uintptr_t end = (uintptr_t)__libc_stack_end;
    return (struct span){end - (limit < MOST_BYTES ? limit : MOST_BYTES), end};
}

/* libgomp ends its workers and starts new ones, which must not count as so many more threads. */
static struct thread *take_over(void)
{
    struct thread **best = NULL;
    for (struct thread **link = &idle_threads; *link; link = &(*link)->next_idle) {
        const struct thread *thread = *link;
        bool fits = thread_count >= DISTINCT_THREADS || (is_own_worker && thread->is_worker);
        if (fits && !LOAD(thread->awaits_join) &&
            (!best || thread->record->id < (*best)->record->id))
            best = link;
    }
    struct thread *thread = best ? *best : NULL;
    if (thread)
        *best = thread->next_idle;
    return thread;
}

static struct thread *adopt(uintptr_t position)
{
    /* A handler may have come first. */
    if (current_thread != &unborn)
        return thread_acquire(position);
    current_thread = &ignored_thread;
    lock_take(&lock);
    struct thread *thread = take_over();
    if (!thread)
        thread = create();
    lock_release(&lock);
    if (!thread) {
        process_give_up(-ENOMEM);
        return NULL;
    }
    thread_mark(thread, THREAD_BUSY, position);
    thread->own_stack = SYS(gettid) == BOARD.pid ? first_stack() : own_stack;
    thread->coroutines.is_running = thread->coroutines.is_preemptive = false;
    thread->exit_rounds = 0;
    table_clear(&thread->range_depths);
    thread->has_hooks = thread->is_forking = false;
    thread->is_worker = is_own_worker;
    thread->record->uses++;
    __atomic_fetch_or(&thread->attention,
                      ATTENTION_RECORDING | (clock_is_counter ? 0 : ATTENTION_ALWAYS),
                      __ATOMIC_SEQ_CST);
    current_thread = thread;
    pthread_setspecific(exit_key, thread);
    if (!thread->cursor)
        emit_start(thread);
    monitor_note_cores();
    schedules_thread_start(thread);
    sources_thread_start(thread);
    return thread;
}

static void stop(struct thread *thread)
{
    sources_thread_stop(thread);
    schedules_thread_stop(thread);
    thread_ignore();
}

/* Returns false if recording has ended. */
static bool follow_process(struct thread *thread)
{
    if (LOAD(BOARD.gate) & GATE_KNOCKED)
        monitor_answer();
    __atomic_fetch_and(&thread->attention, ~ATTENTION_RECORDING, __ATOMIC_SEQ_CST);
    if (!process_is_recording()) {
        stop(thread);
        return false;
    }
    recording_follow(thread);
    return true;
}

static bool takes_word(struct thread *thread, enum attention word)
{
    return LOAD(thread->attention) & word &&
           __atomic_fetch_and(&thread->attention, ~word, __ATOMIC_SEQ_CST);
}

static bool attend(struct thread *thread)
{
    if (takes_word(thread, ATTENTION_STALLED))
        emit_settle(thread);
    if (takes_word(thread, ATTENTION_JOINED))
        stack_leave_team(thread);
    if (takes_word(thread, ATTENTION_RANGES))
        ranges_follow(thread);
    if (takes_word(thread, ATTENTION_THROTTLED))
        stack_doom_throttled(thread);
    if (takes_word(thread, ATTENTION_UNLOADED))
        paths_forget_addresses(&thread->paths);
    bool has_news =
        LOAD(thread->attention) & ATTENTION_RECORDING || LOAD(BOARD.gate) & GATE_KNOCKED;
    return !has_news || SHELTERED(follow_process, thread);
}

RARE struct thread *thread_acquire_slowly(uintptr_t position)
{
    struct thread *thread = current_thread;
    if (thread == &unborn) {
        if (!process_is_recording())
            thread_ignore();
        thread = process_is_recording() ? SHELTERED(adopt, position) : NULL;
        return thread && attend(thread) ? thread : NULL;
    }
    recovery_suspect(thread, position);
    if (thread_activity(thread) != THREAD_FREE)
        return NULL;
    thread_mark(thread, THREAD_BUSY, position);
    return attend(thread) ? thread : NULL;
}

static void end_life(struct thread *thread)
{
    if (current_thread != thread)
        return;
    /* Cancellation and pthread_exit may have skipped the end of a hook or a call. */
    recovery_land(thread, UINTPTR_MAX);
    if (!thread_acquire(NOWHERE))
        return;
    stack_unwind_to(thread, thread->frames, clock_ticks());
    /* Other keys' destructors may be instrumented, so this one waits for the last round. */
    if (++thread->exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(exit_key, thread);
        thread_release(thread);
        return;
    }
    stop(thread);
    if (thread->record->id == 0)
        return;
    lock_take(&lock);
    thread->next_idle = idle_threads;
    idle_threads = thread;
    lock_release(&lock);
}

static void on_thread_exit(void *thread)
{
    SHELTERED(end_life, thread);
}

void threads_init(void)
{
    pthread_key_create(&exit_key, on_thread_exit);
    struct thread *thread = adopt(NOWHERE);
    if (thread && attend(thread))
        thread_release(thread);
}
