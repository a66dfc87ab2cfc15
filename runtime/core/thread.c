#include "runtime/core/thread.h"

#include <limits.h>
#include <pthread.h>

#include "runtime/core/clock.h"
#include "runtime/core/emit.h"
#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/recording.h"
#include "runtime/core/sources.h"
#include "runtime/core/stack.h"
#include "runtime/core/state.h"

/* Past this many, a new thread takes over the state, and the number, of one that has ended. */
enum { DISTINCT_THREADS = 256 };

static struct thread unborn = {.activity = THREAD_UNBORN};
static struct thread ignored = {.activity = THREAD_IGNORED};

THREAD_LOCAL struct thread *current_thread = &unborn;
static THREAD_LOCAL uint32_t own_birth;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t exit_key;
static struct thread *all_threads;
static struct thread *idle_threads;
static uint32_t thread_count;
static uint32_t birth_count;

uint32_t thread_next_birth(void)
{
    return ADD(birth_count, 1);
}

void thread_set_birth(uint32_t birth)
{
    own_birth = birth;
}

void thread_ignore(void)
{
    current_thread = &ignored;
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

static struct thread *create(void)
{
    struct thread *thread = pages_create(sizeof *thread);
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

static struct thread *adopt(void)
{
    current_thread = &ignored;
    SIGNAL_FENCE();
    pthread_mutex_lock(&lock);
    struct thread *thread = thread_count >= DISTINCT_THREADS ? idle_threads : NULL;
    if (thread)
        idle_threads = thread->next_idle;
    else
        thread = create();
    pthread_mutex_unlock(&lock);
    if (!thread) {
        process_give_up(-ENOMEM);
        return NULL;
    }
    thread->activity = THREAD_BUSY;
    thread->exit_rounds = 0;
    thread->has_hooks = false;
    thread->record->uses++;
    __atomic_fetch_or(&thread->attention,
                      ATTENTION_RECORDING | (clock_is_counter ? 0 : ATTENTION_ALWAYS),
                      __ATOMIC_SEQ_CST);
    current_thread = thread;
    pthread_setspecific(exit_key, thread);
    if (!thread->cursor)
        emit_start(thread);
    sources_thread_start(thread);
    return thread;
}

/* Returns false if recording has ended. */
static bool attend(struct thread *thread)
{
    uint32_t attention = __atomic_fetch_and(&thread->attention, ATTENTION_ALWAYS, __ATOMIC_SEQ_CST);
    if (!process_is_recording()) {
        sources_thread_stop(thread);
        thread_ignore();
        return false;
    }
    if (attention & ATTENTION_JOINED)
        stack_leave_team(thread);
    if (attention & ATTENTION_THROTTLED)
        stack_doom_throttled(thread);
    if (attention & ATTENTION_UNLOADED) {
        paths_forget_addresses(&thread->paths);
        thread->unload_count++;
    }
    if (attention & ATTENTION_RECORDING)
        recording_follow(thread);
    return true;
}

RARE struct thread *thread_acquire_slowly(void)
{
    struct thread *thread = current_thread;
    if (thread == &unborn && LOAD(process.phase) == PHASE_ENDED)
        thread_ignore();
    if (thread->activity == THREAD_UNBORN ? !process_is_recording()
                                          : thread->activity != THREAD_FREE)
        return NULL;
    int kept_errno = errno;
    if (thread == &unborn)
        thread = adopt();
    else
        thread->activity = THREAD_BUSY;
    SIGNAL_FENCE();
    if (thread && !attend(thread))
        thread = NULL;
    errno = kept_errno;
    return thread;
}

static void on_thread_exit(void *value)
{
    struct thread *thread = value;
    if (current_thread != thread)
        return;
    /* Cancellation and pthread_exit may have skipped the end of a call. */
    thread->activity = THREAD_FREE;
    if (!thread_acquire())
        return;
    stack_unwind_to(thread, thread->frames, clock_ticks());
    /* Other keys' destructors may be instrumented, so this one waits for the last round. */
    if (++thread->exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(exit_key, thread);
        thread_release(thread);
        return;
    }
    sources_thread_stop(thread);
    thread_ignore();
    if (thread->record->id == 0)
        return;
    pthread_mutex_lock(&lock);
    thread->next_idle = idle_threads;
    idle_threads = thread;
    pthread_mutex_unlock(&lock);
}

void threads_init(void)
{
    pthread_key_create(&exit_key, on_thread_exit);
}
