#include "runtime/gpu/session.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "runtime/core/interpose.h"
#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/gpu/work.h"
#include "runtime/system/clock.h"

enum { DRAIN_PERIOD_NS = 100000000, PATIENCE_AT_EXIT_NS = 2000000000 };
enum drainer { DRAINER_NONE, DRAINER_RUNNING, DRAINER_ASKED_TO_END, DRAINER_ENDED };

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);

struct gpu_session gpu;

static bool has_begun;
static uint32_t drainer;
static uint64_t program_mask; /* of the thread that started the GPU */

bool gpu_is_wanted(void)
{
    return process_is_recording() ? process.settings.gpu : LOAD(process.phase) != PHASE_ENDED;
}

static bool make_record(void)
{
    if (gpu.record)
        return true;
    struct gpu_record *record = state_reserve(sizeof *record, 1);
    if (!record)
        return false;
    record->readings[0] = clock_read_all();
    state_publish(record, RECORD_GPU);
    gpu.record = record;
    return true;
}

enum gpu_state gpu_note_problem(enum gpu_state state, const char *format, ...)
{
    if (!process_is_recording() || !make_record() || LOAD(gpu.record->state) != GPU_RECORDED)
        return state;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(gpu.record->problem, sizeof gpu.record->problem, format, arguments);
    va_end(arguments);
    STORE(gpu.record->state, state);
    notice("gpu", "the GPU's work is not recorded%s: %s. The program runs on",
           LOAD(drainer) > DRAINER_RUNNING || gpu_work_count() ? " in full" : "",
           gpu.record->problem);
    return state;
}

void gpu_note_dropped(uint64_t count)
{
    if (count && process_is_recording())
        ADD(gpu.record->dropped, count);
}

/* For one period at most. */
static void wait_while(enum drainer state)
{
    SYS(futex, &drainer, FUTEX_WAIT_PRIVATE, state, &(struct timespec){.tv_nsec = DRAIN_PERIOD_NS});
}

static void wake(void)
{
    SYS(futex, &drainer, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

/*
 * After pthread_exit in main, a process ends with its last thread. The first has no folder then,
 * and still counts among the links. No descriptor is opened, which the program could notice.
 */
static bool is_last_thread(void)
{
    enum { OWN_LINKS = 2 };
    struct stat tasks = {0};
    return SYS(readlinkat, AT_FDCWD, "/proc/self/cwd", &(char){0}, 1) == -ENOENT &&
           SYS(newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 &&
           tasks.st_nlink <= OWN_LINKS + 2;
}

static void *end_process(void *unused)
{
    sys_mask_signals(SIG_SETMASK, LOAD(program_mask));
    LIBC(exit)(0);
    return NULL;
}

/* The exit handlers are the program's code: they need its signals, and may still use the GPU. */
static bool start_exit(void)
{
    return REAL(pthread_create)(&(pthread_t){0}, NULL, end_process, NULL) == 0;
}

static void *drain(void *must_attach)
{
    thread_ignore();
    bool is_attached = !must_attach || gpu.vendor->attach() == GPU_RECORDED;
    for (bool is_last = !is_attached; !is_last;) {
        wait_while(DRAINER_RUNNING);
        is_last = LOAD(drainer) != DRAINER_RUNNING || (is_last_thread() && !start_exit());
        if (!process_is_recording()) {
            gpu.vendor->detach();
            break;
        }
        gpu.vendor->drain(is_last);
        gpu_work_describe_streams();
    }
    STORE(drainer, DRAINER_ENDED);
    wake();
    return NULL;
}

/* In the shelter, so that the thread starts with the program's signals blocked. */
static bool start_drainer(bool must_attach)
{
    pthread_t thread;
    STORE(drainer, DRAINER_RUNNING);
    int error = REAL(pthread_create)(&thread, NULL, drain, must_attach ? &gpu : NULL);
    if (!error)
        return true;
    STORE(drainer, DRAINER_NONE);
    gpu_note_problem(GPU_FAILED, "cannot start a thread: %s", error_text(-error));
    return false;
}

/*
 * The drainer does the work, since exit may come from a handler that has interrupted the vendor's
 * code while that holds a lock. So the wait can have an end.
 */
void gpu_finish(void)
{
    if (SYS(getpid) != BOARD.pid ||
        !COMPARE_AND_SWAP(drainer, &(uint32_t){DRAINER_RUNNING}, DRAINER_ASKED_TO_END))
        return;
    wake();
    uint64_t progress = gpu_work_count();
    uint64_t since_ns = clock_ns(CLOCK_MONOTONIC);
    while (LOAD(drainer) != DRAINER_ENDED) {
        if (gpu_work_count() != progress) {
            progress = gpu_work_count();
            since_ns = clock_ns(CLOCK_MONOTONIC);
        }
        if (clock_ns(CLOCK_MONOTONIC) - since_ns > PATIENCE_AT_EXIT_NS) {
            gpu_note_problem(GPU_FAILED, "%s did not hand over its last records at exit",
                             gpu.vendor->name);
            return;
        }
        wait_while(DRAINER_ASKED_TO_END);
    }
}

static void on_exit_handler(void *unused)
{
    gpu_finish();
}

static bool begin(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return LOAD(gpu.vendor) && process_is_recording() && process.settings.gpu &&
           !EXCHANGE(has_begun, true) && make_record() && gpu_work_init();
}

/* The vendor's library cannot be loaded from the shelter, which may be inside the loader. */
void gpu_catch_up(void)
{
    if (begin())
        start_drainer(true);
}

void gpu_announce(const struct gpu_vendor *vendor)
{
    if (!COMPARE_AND_SWAP(gpu.vendor, &(const struct gpu_vendor *){NULL}, vendor))
        return;
    STORE(program_mask, sys_mask_signals(SIG_BLOCK, 0));
    if (SHELTERED(begin)) {
        /* The files that the vendor's library reads, and its threads, are not the program's. */
        struct thread *thread = thread_acquire(HERE);
        if (thread)
            thread_call_out(thread, HERE, (struct outcall){.is_timed = true});
        if (vendor->attach() == GPU_RECORDED && !SHELTERED(start_drainer, false))
            vendor->detach();
        if (thread && thread_call_back(thread, HERE))
            thread_release(thread);
    }
    /* Registered last, this runs before the vendor's libraries shut down. */
    __cxa_atexit(on_exit_handler, NULL, NULL);
}
