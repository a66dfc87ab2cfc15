/* Wrappers that tell the core of threads being born and of code being unloaded. */
#include <dlfcn.h>
#include <pthread.h>

#include "runtime/core/interpose.h"
#include "runtime/core/memory.h"
#include "runtime/core/modules.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

struct birth {
    void *(*routine)(void *);
    void *argument;
    uint32_t order; /* 0 for a thread that is not the program's */
    struct birth *next_spare;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct birth *spare_births;

static struct birth *birth_create(void)
{
    pthread_mutex_lock(&lock);
    struct birth *birth = spare_births;
    if (birth)
        spare_births = birth->next_spare;
    pthread_mutex_unlock(&lock);
    return birth ? birth : memory_take(sizeof *birth);
}

static void birth_destroy(struct birth *birth)
{
    pthread_mutex_lock(&lock);
    birth->next_spare = spare_births;
    spare_births = birth;
    pthread_mutex_unlock(&lock);
}

static void *start_thread(void *argument)
{
    struct birth birth = *(struct birth *)argument;
    birth_destroy(argument);
    thread_set_birth(birth.order);
    if (!birth.order)
        thread_ignore();
    /* A sampled thread must be known from its start; any other only once it has an event. */
    struct thread *thread = process.record->sample_hz ? thread_acquire() : NULL;
    if (thread)
        thread_release(thread);
    return birth.routine(birth.argument);
}

/* Threads are numbered in the order of their creation, which is also OpenMP's. */
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    /* The threads that MPI starts for itself are not the program's. */
    struct thread *creator = current_thread;
    uint32_t activity = creator->activity;
    bool is_ours = activity == THREAD_IN_CALL ? thread_call_back(creator)
                                              : activity == THREAD_FREE && thread_acquire();
    struct birth *birth = is_ours ? birth_create() : NULL;
    if (is_ours)
        STORE(creator->activity, activity);
    if (!birth)
        return REAL(pthread_create)(thread, attributes, routine, argument);
    *birth =
        (struct birth){routine, argument, activity == THREAD_FREE ? thread_next_birth() : 0, NULL};
    int error = REAL(pthread_create)(thread, attributes, start_thread, birth);
    if (error)
        birth_destroy(birth);
    return error;
}

EXPORT int dlclose(void *library)
{
    int result = REAL(dlclose)(library);
    if (process_is_recording()) {
        /* A sample would wait for the locks taken here. MPI unloads its plug-ins within calls. */
        struct thread *caller = current_thread;
        bool is_in_call = caller->activity == THREAD_IN_CALL && thread_call_back(caller);
        struct thread *thread = is_in_call ? NULL : thread_acquire();
        modules_forget();
        threads_alert(ATTENTION_UNLOADED);
        if (is_in_call)
            STORE(caller->activity, THREAD_IN_CALL);
        if (thread)
            thread_release(thread);
    }
    return result;
}
