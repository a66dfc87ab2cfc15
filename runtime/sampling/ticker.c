#include "runtime/sampling/ticker.h"

#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>

#include "runtime/core/process.h"
#include "runtime/sampling/perf.h"
#include "runtime/signals/sample_signal.h"
#include "runtime/system/clock.h"

enum { BILLION = 1000000000 };

static bool start_event(struct ticker *ticker, uint64_t period_ns, int signal)
{
    int event = perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, period_ns);
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)SYS(gettid)};
    long mapping = -1;
    if (event >= 0 && SYS(fcntl, event, F_SETSIG, signal) == 0 &&
        SYS(fcntl, event, F_SETOWN_EX, &owner) == 0 && SYS(fcntl, event, F_SETFL, O_ASYNC) == 0)
        mapping = SYS(mmap, NULL, (long)PAGE_BYTES, PROT_READ, MAP_SHARED, event, 0L);
    sys_close(event);
    STORE(ticker->mapping, mapping < 0 ? NULL : (void *)mapping);
    return mapping >= 0;
}

/* Returns the timer's id plus one, or 0. */
static int start_timer(pid_t tid, int signal, struct itimerspec times)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = signal,
                             .sigev_value.sival_int = SAMPLE_TIMER_MARK,
                             ._sigev_un._tid = tid};
    int timer = -1;
    if (SYS(timer_create, clock_of_thread(tid), &event, &timer) == 0)
        SYS(timer_settime, timer, 0, &times, NULL);
    return timer + 1;
}

/* A newer kernel sends a timer's signal on the way back to user mode, and so interrupts no call. */
bool ticker_has_choice(uint32_t hz)
{
    struct utsname system;
    struct timespec tick = {0};
    if (SYS(uname, &system) < 0 || SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick) < 0)
        return false;
    char *minor;
    long major = strtol(system.release, &minor, 10);
    return 1000 * major + strtol(minor + (*minor == '.'), NULL, 10) >= ARCH_GENTLE_TIMERS_SINCE &&
           tick.tv_sec == 0 && tick.tv_nsec <= BILLION / hz;
}

void ticker_start(struct ticker *ticker, uint32_t hz, int signal, bool sleeps_often)
{
    long period_ns = BILLION / hz;
    if (sleeps_often || !ticker_has_choice(hz)) {
        if (start_event(ticker, period_ns, signal))
            return;
        process_set_flag(PROCESS_SAMPLED_BY_TIMER);
    }
    struct timespec period = {period_ns / BILLION, period_ns % BILLION};
    STORE(ticker->timer,
          start_timer((pid_t)SYS(gettid), signal, (struct itimerspec){period, period}));
}

void ticker_signal_once(pid_t tid, int signal)
{
    start_timer(tid, signal, (struct itimerspec){.it_value.tv_nsec = 1});
}

void ticker_stop(struct ticker *ticker)
{
    void *mapping = __atomic_exchange_n(&ticker->mapping, NULL, __ATOMIC_ACQ_REL);
    int timer = __atomic_exchange_n(&ticker->timer, 0, __ATOMIC_ACQ_REL);
    if (mapping)
        SYS(munmap, mapping, (long)PAGE_BYTES);
    if (timer)
        SYS(timer_delete, timer - 1);
}
