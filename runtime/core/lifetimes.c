/* Wrappers that tell the core of threads being born and of code being unloaded. */
#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>

#include "runtime/core/interpose.h"
#include "runtime/core/memory.h"
#include "runtime/core/modules.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/thread.h"

struct birth {
    void *routine;
    void *argument;
    uint32_t order; /* 0 for a thread that is not the program's */
    size_t stack_bytes;
    bool is_worker;
};

static size_t stack_bytes_of(const pthread_attr_t *attributes)
{
    pthread_attr_t usual;
    size_t bytes = 0;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(attributes ? attributes : &usual, &bytes);
    return bytes;
}

/* Threads are numbered in the order of their creation, which is also OpenMP's. */
static struct birth *birth_create(void *routine, void *argument, const pthread_attr_t *attributes)
{
    /* Pages of its own take no lock, which the child of a fork might find held. */
    struct birth *birth = pages_create(sizeof *birth);
    if (!birth)
        return NULL;
    /* The threads that MPI starts for itself are not the program's. */
    bool is_ours = thread_activity(thread_self()) != THREAD_IN_CALL;
    *birth = (struct birth){routine, argument, is_ours ? thread_next_birth() : 0,
                            stack_bytes_of(attributes), thread_self()->is_forking};
    return birth;
}

/* Also before recording starts, which it may do while the thread lives. */
static struct birth *announce(void *routine, void *argument, const pthread_attr_t *attributes)
{
    return LOAD(process.phase) == PHASE_ENDED
               ? NULL
               : SHELTERED(birth_create, routine, argument, attributes);
}

/*
 * glibc counts the thread's descriptor and its thread-local storage as part of its stack. The
 * processor decides which lies on top. libc's own storage comes after that of most other modules.
 */
static uintptr_t stack_start(size_t stack_bytes)
{
    uintptr_t descriptor = (uintptr_t)__builtin_thread_pointer();
    uintptr_t storage = (uintptr_t)&errno;
    return (descriptor > storage ? descriptor : storage) - stack_bytes + PAGE_BYTES;
}

static struct birth begin_life(struct birth *announced, uintptr_t position)
{
    struct birth birth = *announced;
    pages_destroy(announced, sizeof birth);
    thread_set_origin(birth.order, (struct span){stack_start(birth.stack_bytes), position},
                      birth.is_worker);
    if (!birth.order)
        thread_ignore();
    /* A sampled thread must be known from its start; any other only once it has an event. */
    struct thread *thread =
        process_is_recording() && process.record->sample_hz ? thread_acquire(position) : NULL;
    if (thread)
        thread_release(thread);
    return birth;
}

static void *start_posix_thread(void *announced)
{
    struct birth birth = begin_life(announced, HERE);
    return ((void *(*)(void *))birth.routine)(birth.argument);
}

static int start_c11_thread(void *announced)
{
    struct birth birth = begin_life(announced, HERE);
    return ((thrd_start_t)birth.routine)(birth.argument);
}

static int created(struct birth *birth, int error)
{
    if (error)
        pages_destroy(birth, sizeof *birth);
    return error;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    __typeof__(&pthread_create) create = REAL(pthread_create);
    struct birth *birth = announce((void *)routine, argument, attributes);
    return birth ? created(birth, create(thread, attributes, start_posix_thread, birth))
                 : create(thread, attributes, routine, argument);
}

EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    __typeof__(&thrd_create) create = REAL(thrd_create);
    struct birth *birth = announce((void *)routine, argument, NULL);
    return birth ? created(birth, create(thread, start_c11_thread, birth))
                 : create(thread, routine, argument);
}

EXPORT int dlclose(void *library)
{
    __typeof__(&dlclose) close_library = REAL(dlclose);
    interpose_pin_libraries();
    int result = close_library(library);
    modules_forget();
    threads_alert(ATTENTION_UNLOADED);
    return result;
}
