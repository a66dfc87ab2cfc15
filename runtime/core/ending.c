/*
 * Writing takes time, in which threads that are still alive would run on among destroyed objects.
 * So a process that has such threads does what is left of exit, and then ends by becoming
 * waitline-exit, which stops them as _exit would. Any other process waits for the attendant.
 */
#include "runtime/core/ending.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "runtime/attendant/vitals.h"
#include "runtime/core/buffer.h"
#include "runtime/core/helper.h"
#include "runtime/core/interpose.h"
#include "runtime/core/modules.h"
#include "runtime/core/monitor.h"
#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/schedules.h"
#include "runtime/core/shelter.h"
#include "runtime/core/sources.h"
#include "runtime/core/state.h"
#include "runtime/core/thread.h"

void __cxa_finalize(void *module);

static bool is_registered;
static bool has_earlier_handler;
static uint64_t first_filters;

/* Nothing but exit itself can run such a handler. */
EXPORT int on_exit(void (*handler)(int, void *), void *argument)
{
    has_earlier_handler |= !is_registered;
    return REAL(on_exit)(handler, argument);
}

static bool has_other_threads(void)
{
    enum { LINKS_WITH_ONE_THREAD = 3 };
    struct stat tasks = {0};
    SYS(newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0);
    return tasks.st_nlink > LINKS_WITH_ONE_THREAD;
}

/* Grows with each filter of system calls. */
static uint64_t count_filters(void)
{
    char status[STATUS_BYTES];
    sys_read_text("/proc/thread-self/status", status, sizeof status);
    return status_number(status, "\nSeccomp:") + status_number(status, "\nSeccomp_filters:");
}

/* A filter of the program's own, or too little memory, would turn execve into death. */
static bool may_execute(void)
{
    enum { LEAST_BYTES = 1 << 20 };
    static const int resources[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_STACK};
    bool has_room = true;
    for (size_t index = 0; index < LENGTH(resources); index++)
        has_room &= sys_limit(resources[index]) >= LEAST_BYTES;
    return has_room && count_filters() <= first_filters;
}

static bool may_end_early(void)
{
    /* Valgrind reports when the process exits, and not when it becomes another program. */
    return has_other_threads() && interpose_precedes_libc() && !has_earlier_handler &&
           !module_loaded("vgpreload_") && may_execute();
}

static void finish(int status, bool ends_here)
{
    /* A handler, too, would run among destroyed objects. */
    *shelter_outer_mask() |= SHELTER_SIGNALS;
    struct thread *thread = thread_acquire(NOWHERE);
    if (thread)
        sources_thread_stop(thread);
    thread_ignore();
    if (process_is_recording()) {
        sources_stop();
        schedules_set_counting(false);
        monitor_note_end();
    }
    process_stop_recording();
    __atomic_store_n(&BOARD.is_finishing, true, __ATOMIC_SEQ_CST);
    if (ends_here)
        helper_exit(status);
    monitor_dismiss();
    if (!has_other_threads()) {
        state_detach();
        buffer_detach();
    }
    if (helper_run(helper_plan(FINISH_ARGUMENT), -1) != 0)
        notice("space",
               "could not finish %s: cannot run %s. Its buffers are kept, and `waitline analyze` "
               "will finish it",
               process.claim.directory, helper_path(HELPER_ATTENDANT));
}

static void on_process_exit(int status, void *unused)
{
    if (SYS(getpid) != BOARD.pid || LOAD(BOARD.is_written))
        return;
    sources_before_exit();
    /* A sanitizer's handler may yet end the process itself. */
    if (!(process.record->flags & PROCESS_WINDOW_CLOSED)) {
        process.record->exit_status = status;
        process_set_flag(PROCESS_EXITED);
    }
    bool ends_here = SHELTERED(may_end_early);
    if (ends_here) {
        __cxa_finalize(NULL);
        fcloseall();
    }
    SHELTERED(finish, status, ends_here);
}

void ending_init(void)
{
    first_filters = count_filters();
    /* Registered before main's start-up code registers the destructors, this runs after them. */
    is_registered = LIBC(on_exit)(on_process_exit, NULL) == 0;
}
