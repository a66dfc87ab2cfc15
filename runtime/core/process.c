#include "runtime/core/process.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "runtime/core/admission.h"
#include "runtime/core/buffer.h"
#include "runtime/core/clock.h"
#include "runtime/core/exclusion.h"
#include "runtime/core/helper.h"
#include "runtime/core/monitor.h"
#include "runtime/core/notice.h"
#include "runtime/core/recording.h"
#include "runtime/core/sources.h"
#include "runtime/core/state.h"
#include "runtime/core/thread.h"

struct process process;

static pthread_mutex_t finish_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_written;
static pid_t recorded_pid;

bool process_may_write(uint64_t bytes)
{
    struct rlimit limit;
    return SYS(getrlimit, RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

bool process_absolute_path(char *absolute, size_t capacity, const char *path)
{
    char folder[PATH_MAX] = "";
    if (*path != '/' && SYS(getcwd, folder, sizeof folder) < 0)
        return false;
    return snprintf(absolute, capacity, "%s%s%s", folder, *folder ? "/" : "", path) < (int)capacity;
}

static void report_setting(const char *problem)
{
    char text[320];
    snprintf(text, sizeof text, "%s; the setting is ignored", problem);
    notice_shared(text);
}

static void note_command(void)
{
    char command[2048] = "";
    long length = sys_read_text("/proc/self/cmdline", command, sizeof command);
    for (long index = 0; index < length - 1; index++)
        if (!command[index])
            command[index] = ' ';
    state_add_text(TEXT_PROGRAM, program_invocation_short_name);
    state_add_text(TEXT_COMMAND, command);
}

static void publish_record(struct clock_reading start)
{
    struct process_record *record = state_reserve(sizeof *record, 1);
    memcpy(record->magic, FORMAT_MAGIC, sizeof record->magic);
    record->version = FORMAT_VERSION;
    record->flags = process.claim.is_locked ? 0 : PROCESS_UNLOCKED;
    record->rank = process.launch.rank;
    record->size = process.launch.size ? process.launch.size : process.launch.rank + 1;
    for (uint32_t rank = 0; rank < record->size; rank++)
        record->recording_ranks += rank_list_has(process.settings.ranks, rank);
    record->mode = process.settings.mode;
    record->memory_bytes = process.settings.memory_bytes;
    record->start = start;
    record->readings[0] = clock_read_all();
    memcpy(record->host, process.host, sizeof record->host);
    sys_read_text("/proc/sys/kernel/random/boot_id", record->boot_id, sizeof record->boot_id);
    state_publish(record, RECORD_PROCESS);
    process.record = record;
}

/* Tells `waitline run` where the experiment is. */
static void leave_note(void)
{
    const char *notes = getenv(RUN_NOTES_VARIABLE);
    int descriptor = notes ? sys_open(notes, O_WRONLY | O_APPEND) : -1;
    size_t size = strlen(process.claim.directory) + 1;
    long end = descriptor >= 0 ? SYS(lseek, descriptor, 0L, SEEK_END) : -1;
    if (end >= 0 && end < PATH_MAX && process_may_write(2 * PATH_MAX))
        SYS(write, descriptor, process.claim.directory, size);
    sys_close(descriptor);
}

static bool open_experiment(void)
{
    process.launch = launch_read();
    /* A tool that a rank's script runs before the MPI program is a job of its own. */
    process.launch.job = hash_mix(process.launch.job, admission_uses_mpi());
    settings_load(&process.settings, report_setting);
    if (process.settings.mode == MODE_OFF ||
        !rank_list_has(process.settings.ranks, process.launch.rank))
        return false;
    clock_init();
    struct clock_reading start = clock_read_all();
    gethostname(process.host, sizeof process.host - 1);
    if (!claim_create(&process.claim, program_invocation_short_name))
        return false;
    long error = state_init();
    if (error) {
        /* A program that a recorded rank starts inherits its rank, and stays out. */
        if (error != -EEXIST)
            notice("space",
                   "cannot write in %s: %s. Rank %u is not recorded, nor any other with this "
                   "problem",
                   process.claim.directory, error_text(error), process.launch.rank);
        sys_close(claim_hand_over(&process.claim));
        return false;
    }
    publish_record(start);
    return true;
}

static bool end_recording(void)
{
    uint32_t recording = PHASE_RECORDING;
    if (!__atomic_compare_exchange_n(&process.phase, &recording, PHASE_ENDED, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        return false;
    STORE(process.record->end_ticks, clock_ticks());
    threads_alert(ATTENTION_RECORDING);
    return true;
}

RARE void process_give_up(long error)
{
    if (!end_recording())
        return;
    process_set_flag(PROCESS_STATE_LOST);
    notice("space", "cannot record more in %s: %s. Rank %u runs on unrecorded from here",
           process.claim.directory, error_text(error), process.launch.rank);
}

static void run_writer(void)
{
    char rank[16];
    snprintf(rank, sizeof rank, "%u", process.launch.rank);
    int identity = claim_hand_over(&process.claim);
    int answer = (int)SYS(memfd_create, "waitline", MFD_CLOEXEC);
    const char *arguments[] = {NULL, "write", process.claim.directory, rank, NULL};
    int status = helper_run(arguments, identity, answer);
    char reason[512] = "";
    SYS(pread64, answer, reason, sizeof reason - 1, 0L);
    sys_close(answer);
    sys_close(identity);
    if (status != 0)
        notice("space",
               "could not finish %s: %s%s. Its buffers are kept, and `waitline analyze` will "
               "finish it",
               process.claim.directory, *reason ? reason : "cannot run ",
               *reason ? "" : helper_path());
}

void process_finish(enum process_flag reason)
{
    /* An exit waits here for the monitor, if that is writing a closed window. */
    pthread_mutex_lock(&finish_lock);
    if (!is_written) {
        is_written = true;
        if (process_is_recording())
            sources_stop();
        end_recording();
        monitor_note_time();
        process_set_flag(reason);
        run_writer();
    }
    pthread_mutex_unlock(&finish_lock);
}

static void on_process_exit(int status, void *unused)
{
    if (getpid() != recorded_pid)
        return;
    sources_before_exit();
    struct thread *thread = current_thread;
    if (thread->activity == THREAD_FREE && thread_acquire())
        sources_thread_stop(thread);
    thread_ignore();
    process.record->exit_status = status;
    process_finish(PROCESS_EXITED);
}

static void on_fork_in_child(void)
{
    STORE(process.phase, PHASE_ENDED);
    thread_ignore();
}

void process_start(void)
{
    uint32_t dormant = PHASE_DORMANT;
    if (!__atomic_compare_exchange_n(&process.phase, &dormant, PHASE_STARTING, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        return;
    int kept_errno = errno;
    if (admission_is_build_probe() || !open_experiment()) {
        STORE(process.phase, PHASE_ENDED);
        errno = kept_errno;
        return;
    }
    recorded_pid = getpid();
    leave_note();
    note_command();
    helper_init();
    threads_init();
    pthread_atfork(NULL, NULL, on_fork_in_child);
    /* Registered before main's start-up code registers the destructors, this runs after them. */
    on_exit(on_process_exit, NULL);
    exclusion_init();
    sources_start();
    STORE(process.phase, PHASE_RECORDING);
    buffer_init();
    if (process.settings.start_after_ns)
        recording_pause(PAUSED_BEFORE_WINDOW, true);
    process.record->tool_ticks = clock_ticks() - process.record->start.ticks;
    struct thread *thread = thread_acquire();
    if (thread)
        thread_release(thread);
    monitor_start();
    errno = kept_errno;
}

__attribute__((constructor)) static void on_load(void)
{
    if (admission_is_program())
        process_start();
}
