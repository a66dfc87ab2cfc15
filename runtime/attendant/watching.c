/*
 * The monitor. It notes the time several times a second, so that a killed job shows how long it
 * lived. It opens and closes the recording window, and tells other nodes whether the rank lives.
 */
#include <glob.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "runtime/attendant/metering.h"
#include "runtime/attendant/roll_call.h"
#include "runtime/attendant/signs.h"
#include "runtime/attendant/tasks.h"
#include "runtime/attendant/vitals.h"
#include "runtime/support/lives.h"
#include "runtime/system/clock.h"
#include "runtime/system/sys.h"

enum { FIRST_PERIOD_NS = 20000000, LAST_PERIOD_NS = 250000000, PERIODS_PER_RUN = 10 };

static uint64_t shorten(uint64_t period_ns, uint64_t elapsed_ns, uint64_t deadline_ns)
{
    return deadline_ns > elapsed_ns && deadline_ns - elapsed_ns < period_ns
               ? deadline_ns - elapsed_ns
               : period_ns;
}

static uint64_t next_period_ns(const struct board *board, uint64_t elapsed_ns)
{
    uint64_t period_ns = elapsed_ns / PERIODS_PER_RUN;
    period_ns = period_ns < FIRST_PERIOD_NS  ? FIRST_PERIOD_NS
                : period_ns > LAST_PERIOD_NS ? LAST_PERIOD_NS
                                             : period_ns;
    return shorten(shorten(period_ns, elapsed_ns, board->start_after_ns), elapsed_ns,
                   board->stop_after_ns);
}

static void on_alarm(int signal)
{
}

/* Returns false as soon as the rank has ended, or become another program. */
static bool rank_outlives(uint64_t period_ns)
{
    struct timeval period = {.tv_usec = (long)(period_ns / 1000 + 1)};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
    sys_mask_signals(SIG_UNBLOCK, SIGNAL_BIT(SIGALRM));
    bool is_alive = flock(MONITOR_BOARD, LOCK_SH) != 0 && errno == EINTR;
    sys_mask_signals(SIG_BLOCK, SIGNAL_BIT(SIGALRM));
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return is_alive;
}

/* The main thread may have ended, and its status then tells nothing. */
static void note_vitals(struct board *board, struct process_record *process)
{
    char pattern[48];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/status", board->pid);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    uint64_t count = 0;
    char living[STATUS_BYTES] = "";
    for (size_t index = 0; index < found.gl_pathc; index++) {
        char status[STATUS_BYTES];
        sys_read_text(found.gl_pathv[index], status, sizeof status);
        count += status_number(status, "\nnonvoluntary_ctxt_switches:");
        if (status_number(status, "\nVmRSS:"))
            memcpy(living, status, sizeof living);
    }
    globfree(&found);
    vitals_note(board, process, living, count);
}

/* A rank whose stack has overflowed cannot note its own signal. This shows until it is reaped. */
static void note_overflow(const struct board *board, struct process_record *process)
{
    char path[32];
    char text[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", board->pid);
    sys_read_text(path, text, sizeof text);
    const char *last_field = strrchr(text, ' ');
    int status = last_field ? (int)strtol(last_field, NULL, 10) : 0;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV &&
        !(process->flags & (PROCESS_EXITED | PROCESS_CRASHED))) {
        process->exit_status = SIGSEGV;
        __atomic_fetch_or(&process->flags, PROCESS_CRASHED, __ATOMIC_RELEASE);
    }
}

static void close_window(char *const *plan, struct board *board, struct process_record *process)
{
    if (!COMPARE_AND_SWAP(process->end_ticks, &(uint64_t){0}, clock_ticks()))
        return;
    __atomic_fetch_or(&process->flags, PROCESS_WINDOW_CLOSED, __ATOMIC_RELEASE);
    __atomic_fetch_or(&board->gate, GATE_KNOCKED, __ATOMIC_SEQ_CST);
    metering_end();
    /* If this fails, the rank tries again when it ends, and tells why. */
    char reason[1];
    STORE(board->is_written, run_writer(plan, 0, reason, sizeof reason));
}

/* It must outlive a signal to the rank's process group, which is how launchers end a job. */
static void introduce(struct board *board)
{
    setpgid(0, 0);
    struct life self = life_of(getpid());
    board->monitor.start = self.start;
    __atomic_store_n(&board->monitor.pid, self.pid, __ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&board->is_finishing, __ATOMIC_SEQ_CST))
        SYS(pwrite64, MONITOR_HEAD, &self, sizeof self, offsetof(struct head_record, attendant));
}

static void look(char *const *plan, struct board *board, struct process_record *process,
                 uint64_t elapsed_ns)
{
    if (board->start_after_ns && elapsed_ns >= board->start_after_ns && !board->opened_ticks)
        STORE(board->opened_ticks, clock_ticks());
    __atomic_fetch_or(&board->gate, GATE_KNOCKED, __ATOMIC_SEQ_CST);
    note_vitals(board, process);
    roll_call_take(board);
    metering_read(plan, board);
    if (board->stop_after_ns && elapsed_ns >= board->stop_after_ns)
        close_window(plan, board, process);
}

void watch_rank(char *const *plan)
{
    struct board *board =
        mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, MONITOR_BOARD, 0);
    if (board == MAP_FAILED || chdir("/") != 0)
        return;
    introduce(board);
    char *state = mmap(NULL, HEAD_BYTES + board->usage_offset + sizeof(struct usage_record),
                       PROT_READ | PROT_WRITE, MAP_SHARED, MONITOR_STATE, 0);
    if (state == MAP_FAILED)
        return;
    struct process_record *process = (void *)(state + HEAD_BYTES);
    clock_is_counter = board->clock_is_counter;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    metering_read(plan, board);
    uint64_t beaten_ns = 0;
    for (uint64_t elapsed_ns = 0;
         !board->is_written && rank_outlives(next_period_ns(board, elapsed_ns));) {
        elapsed_ns = clock_ns(CLOCK_MONOTONIC_RAW) - process->start.steady_ns;
        if (elapsed_ns - beaten_ns >= BEAT_SECONDS * UINT64_C(1000000000)) {
            beaten_ns = elapsed_ns;
            signs_beat(MONITOR_HEAD);
        }
        if (!LOAD(process->end_ticks))
            look(plan, board, process, elapsed_ns);
        else
            metering_end();
    }
    metering_end();
    if (board->is_written || LOAD(board->is_finishing))
        return;
    if (!LOAD(process->end_ticks))
        note_overflow(board, process);
    signs_mark_end(plan, MONITOR_HEAD);
}
