/*
 * Calls that a signal would cut short, and that the kernel does not restart. While the thread is
 * sampled they run with the signal blocked, and their time is added to its samples.
 */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>

#include "runtime/core/clock.h"
#include "runtime/core/interpose.h"
#include "runtime/sampling/sampler.h"

/* Unwinding would cost more than a shorter call took. */
enum { LEAST_NOTED_NS = 50000 };

struct sleep {
    uintptr_t position;
    uint64_t mask_before;
    uint64_t start_ns;
    uint64_t cpu_ns;
};

static const uint64_t sample_mask = 1ull << (SAMPLE_SIGNAL - 1);

/* MPI polls all the time, and retries by itself. */
static bool sleep_begin(struct sleep *sleep, void *position)
{
    if (LIKELY(!sampler_is_on) || current_thread->activity != THREAD_FREE)
        return false;
    SYS(rt_sigprocmask, SIG_BLOCK, &sample_mask, &sleep->mask_before, sizeof sample_mask);
    sleep->position = (uintptr_t)position;
    sleep->cpu_ns = sampler_cpu_ns();
    sleep->start_ns = clock_ns(CLOCK_MONOTONIC_RAW);
    return true;
}

static void sleep_end(const struct sleep *sleep)
{
    int kept_errno = errno;
    uint64_t ns = clock_ns(CLOCK_MONOTONIC_RAW) - sleep->start_ns;
    struct thread *thread = ns >= LEAST_NOTED_NS ? thread_acquire() : NULL;
    if (thread) {
        sampler_add_sleep(thread, sleep->position, ns, sleep->cpu_ns);
        thread_release(thread);
    }
    if (!(sleep->mask_before & sample_mask))
        SYS(rt_sigprocmask, SIG_UNBLOCK, &sample_mask, NULL, sizeof sample_mask);
    errno = kept_errno;
}

#define SLEEP(type, name, parameters, arguments)               \
    EXPORT type name parameters                                \
    {                                                          \
        struct sleep sleep_state;                              \
        if (!sleep_begin(&sleep_state, __builtin_dwarf_cfa())) \
            return REAL(name) arguments;                       \
        type result = REAL(name) arguments;                    \
        sleep_end(&sleep_state);                               \
        return result;                                         \
    }

SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
SLEEP(int, usleep, (useconds_t microseconds), (microseconds))
SLEEP(int, pause, (void), ())
SLEEP(int, nanosleep, (const struct timespec *span, struct timespec *rest), (span, rest))
SLEEP(int, clock_nanosleep,
      (clockid_t clock, int flags, const struct timespec *span, struct timespec *rest),
      (clock, flags, span, rest))
SLEEP(int, poll, (struct pollfd * files, nfds_t count, int timeout), (files, count, timeout))
SLEEP(int, __poll_chk, (struct pollfd * files, nfds_t count, int timeout, size_t size),
      (files, count, timeout, size))
SLEEP(int, select, (int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *timeout),
      (count, in, out, errors, timeout))
SLEEP(int, epoll_wait, (int set, struct epoll_event *events, int count, int timeout),
      (set, events, count, timeout))
