#include "runtime/sampling/sleeps.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <time.h>

#include "runtime/core/interpose.h"
#include "runtime/sampling/sampler.h"
#include "runtime/system/clock.h"

/* Unwinding would cost more than a shorter call took. */
enum { LEAST_NOTED_NS = 50000 };

struct sleep {
    uintptr_t position;
    bool has_blocked;
    uint64_t start_ns;
    uint64_t cpu_ns;
};

/* That of the sleep which has blocked the signal, or 0. */
static THREAD_LOCAL uintptr_t blocked_position;

/* MPI polls all the time, and retries by itself. */
static bool sleep_begin(struct sleep *sleep, uintptr_t position, bool blocks)
{
    if (LIKELY(!signal_is_on_loan) || thread_activity(thread_self()) != THREAD_FREE)
        return false;
    sleep->position = position;
    sleep->has_blocked = blocks && !(sys_mask_signals(SIG_BLOCK, SIGNAL_BIT(SAMPLE_SIGNAL)) &
                                     SIGNAL_BIT(SAMPLE_SIGNAL));
    if (sleep->has_blocked)
        blocked_position = position;
    sleep->cpu_ns = sampler_cpu_ns();
    sleep->start_ns = clock_ns(CLOCK_MONOTONIC_RAW);
    return true;
}

static void unblock(void)
{
    blocked_position = 0;
    sys_mask_signals(SIG_UNBLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
}

static void sleep_end(const struct sleep *sleep)
{
    uint64_t ns = clock_ns(CLOCK_MONOTONIC_RAW) - sleep->start_ns;
    struct thread *thread = ns >= LEAST_NOTED_NS ? thread_acquire(sleep->position) : NULL;
    if (thread) {
        sampler_add_sleep(thread, sleep->position, ns, sleep->cpu_ns);
        thread_release(thread);
    }
    if (sleep->has_blocked)
        unblock();
}

void sleeps_land(uintptr_t position)
{
    if (signal_is_on_loan && blocked_position && blocked_position <= position)
        unblock();
}

/* For a call that sets the mask for its own duration. */
static const sigset_t *without_samples(const sigset_t *mask, sigset_t *space)
{
    if (!mask || !signal_is_on_loan)
        return mask;
    *signal_bits(space) = *signal_bits(mask) | SIGNAL_BIT(SAMPLE_SIGNAL);
    return space;
}

#define MASK without_samples(mask, &(sigset_t){0})

#define TIMED(type, name, parameters, arguments, may_sleep, blocks)   \
    EXPORT type name parameters                                       \
    {                                                                 \
        struct sleep sleep_state;                                     \
        if (!(may_sleep) || !sleep_begin(&sleep_state, HERE, blocks)) \
            return REAL(name) arguments;                              \
        type result = REAL(name) arguments;                           \
        sleep_end(&sleep_state);                                      \
        return result;                                                \
    }

#define SLEEP(type, name, parameters, arguments) \
    TIMED(type, name, parameters, arguments, true, true)

#define WAIT(type, name, parameters, arguments) \
    TIMED(type, name, parameters, arguments, !(options & WNOHANG), true)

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
SLEEP(int, sigsuspend, (const sigset_t *mask), (MASK))
SLEEP(int, ppoll,
      (struct pollfd * files, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
      (files, count, timeout, MASK))
SLEEP(int, pselect,
      (int count, fd_set *in, fd_set *out, fd_set *errors, const struct timespec *timeout,
       const sigset_t *mask),
      (count, in, out, errors, timeout, MASK))
SLEEP(int, epoll_pwait,
      (int set, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
      (set, events, count, timeout, MASK))

/* Not `wait`: a library of the program's may have that name for something else. */
WAIT(pid_t, waitpid, (pid_t child, int *status, int options), (child, status, options))
WAIT(pid_t, wait3, (int *status, int options, struct rusage *usage), (status, options, usage))
WAIT(pid_t, wait4, (pid_t child, int *status, int options, struct rusage *usage),
     (child, status, options, usage))
WAIT(int, waitid, (idtype_t kind, id_t child, siginfo_t *details, int options),
     (kind, child, details, options))

/* The command would inherit a blocked signal. */
TIMED(int, system, (const char *command), (command), true, false)
