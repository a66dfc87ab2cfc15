#include "runtime/core/monitor.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "runtime/core/clock.h"
#include "runtime/core/interpose.h"
#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/recording.h"
#include "runtime/core/sources.h"

enum { FIRST_PERIOD_NS = 20000000, LAST_PERIOD_NS = 250000000, PERIODS_PER_RUN = 10 };

void monitor_note_time(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    uint32_t next = !process.record->latest;
    process.record->readings[next] = clock_read_all();
    STORE(process.record->latest, next);
    pthread_mutex_unlock(&lock);
}

/* After pthread_exit in main, a process ends with its last thread, which must not be this one. */
static bool is_last_thread(void)
{
    char text[512];
    sys_read_text("/proc/self/stat", text, sizeof text);
    const char *field = strrchr(text, ')');
    if (!field || field[2] != 'Z')
        return false;
    enum { FIELDS_TO_THREAD_COUNT = 18 };
    for (int index = 0; field && index < FIELDS_TO_THREAD_COUNT; index++)
        field = strchr(field + 1, ' ');
    return field && strtol(field, NULL, 10) <= 2;
}

static uint64_t shorten(uint64_t period_ns, uint64_t elapsed_ns, uint64_t deadline_ns)
{
    return deadline_ns > elapsed_ns && deadline_ns - elapsed_ns < period_ns
               ? deadline_ns - elapsed_ns
               : period_ns;
}

static void *watch(void *unused)
{
    thread_ignore();
    SYS(prctl, PR_SET_NAME, "waitline");
    const struct settings *settings = &process.settings;
    for (uint64_t elapsed_ns = 0; process_is_recording() && !is_last_thread();) {
        uint64_t period_ns = elapsed_ns / PERIODS_PER_RUN;
        period_ns = period_ns < FIRST_PERIOD_NS  ? FIRST_PERIOD_NS
                    : period_ns > LAST_PERIOD_NS ? LAST_PERIOD_NS
                                                 : period_ns;
        period_ns = shorten(period_ns, elapsed_ns, settings->start_after_ns);
        period_ns = shorten(period_ns, elapsed_ns, settings->stop_after_ns);
        SYS(nanosleep, &(struct timespec){.tv_nsec = (long)period_ns}, NULL);
        if (!process_is_recording())
            break;
        monitor_note_time();
        sources_tick();
        elapsed_ns = clock_ns(CLOCK_MONOTONIC_RAW) - process.record->start.steady_ns;
        if (settings->start_after_ns && elapsed_ns >= settings->start_after_ns)
            recording_pause(PAUSED_BEFORE_WINDOW, false);
        if (settings->stop_after_ns && elapsed_ns >= settings->stop_after_ns)
            process_finish(PROCESS_WINDOW_CLOSED);
    }
    return NULL;
}

void monitor_start(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t monitor;
    int error = REAL(pthread_create)(&monitor, NULL, watch, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) {
        pthread_detach(monitor);
    } else if (process.settings.start_after_ns || process.settings.stop_after_ns) {
        notice("monitor", "cannot start a thread: %s; the whole run is recorded, not a window",
               error_text(-error));
        recording_pause(PAUSED_BEFORE_WINDOW, false);
    }
}
