#include "runtime/core/process.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/core/admission.h"
#include "runtime/core/buffer.h"
#include "runtime/core/dynamic.h"
#include "runtime/core/ending.h"
#include "runtime/core/exclusion.h"
#include "runtime/core/helper.h"
#include "runtime/core/monitor.h"
#include "runtime/core/notice.h"
#include "runtime/core/program_name.h"
#include "runtime/core/shelter.h"
#include "runtime/core/sources.h"
#include "runtime/core/state.h"
#include "runtime/core/thread.h"
#include "runtime/format/layout.h"
#include "runtime/support/rank_lists.h"
#include "runtime/system/clock.h"

struct process process;

bool process_may_write(uint64_t bytes)
{
    return bytes <= sys_limit(RLIMIT_FSIZE);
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
    state_add_text(TEXT_PROGRAM, program_name());
    state_add_text(TEXT_COMMAND, command);
}

void process_set_size(uint32_t size)
{
    if (size <= process.launch.rank)
        return;
    process.record->size = size;
    process.record->recording_ranks = rank_list_count(process.settings.ranks, size);
}

static void publish_record(struct clock_reading start)
{
    struct process_record *record = state_reserve(sizeof *record, 1);
    memcpy(record->magic, FORMAT_MAGIC, sizeof record->magic);
    record->version = FORMAT_VERSION;
    record->rank = process.launch.rank;
    record->size = process.launch.rank + 1;
    record->mode = process.settings.mode;
    record->memory_bytes = process.settings.memory_bytes;
    record->start = start;
    record->readings[0] = clock_read_all();
    memcpy(record->host, process.host, sizeof record->host);
    sys_read_text("/proc/sys/kernel/random/boot_id", record->boot_id, sizeof record->boot_id);
    process.record = record;
    process_set_size(process.launch.size);
    state_publish(record, RECORD_PROCESS);
}

/* Tells `waitline run` where the experiment is. All ranks make the same link, and one succeeds. */
static void leave_note(void)
{
    const char *notes = getenv(RUN_NOTES_VARIABLE);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" IDENTITY_FILE, process.claim.directory);
    struct stat identity = {0};
    if (notes && *notes && SYS(newfstatat, AT_FDCWD, path, &identity, 0) == 0 &&
        snprintf(path, sizeof path, "%s/%016" PRIx64 "-%" PRIu64, notes, process.launch.job,
                 (uint64_t)identity.st_ino) < (int)sizeof path)
        SYS(symlinkat, process.claim.directory, AT_FDCWD, path);
}

/* Returns a descriptor of the mapped state, or a negative number. */
static int open_experiment(void)
{
    process.launch = launch_read();
    gethostname(process.host, sizeof process.host - 1);
    /* A tool that a rank's script runs before the MPI program is a job of its own. */
    process.launch.job = hash_mix(process.launch.job, admission_uses_mpi());
    settings_load(&process.settings, report_setting);
    if (process.settings.mode == MODE_OFF ||
        !rank_list_has(process.settings.ranks, process.launch.rank))
        return -1;
    clock_init();
    struct clock_reading start = clock_read_all();
    helper_init();
    if (!claim_create(&process.claim, program_name()))
        return -1;
    int state = state_init();
    if (state < 0) {
        notice("space",
               "cannot write in %s: %s. Rank %u is not recorded, nor any other with this problem",
               process.claim.directory, error_text(state), process.launch.rank);
        claim_settle(&process.claim);
        return -1;
    }
    publish_record(start);
    monitor_init();
    return state;
}

bool process_stop_recording(void)
{
    if (EXCHANGE(process.phase, PHASE_ENDED) == PHASE_ENDED)
        return false;
    bool is_first = COMPARE_AND_SWAP(process.record->end_ticks, &(uint64_t){0}, clock_ticks());
    threads_alert(ATTENTION_RECORDING);
    return is_first;
}

static void give_up(long error)
{
    if (!process_stop_recording())
        return;
    process_set_flag(PROCESS_STATE_LOST | (error == -EFBIG ? PROCESS_AT_FILE_LIMIT : 0) |
                     (error == -ENOMEM ? PROCESS_OUT_OF_MEMORY : 0));
    notice("space", "cannot record more in %s: %s. Rank %u runs on unrecorded from here",
           process.claim.directory, error_text(error), process.launch.rank);
}

RARE void process_give_up(long error)
{
    SHELTERED(give_up, error);
}

static void leave_to_parent(void)
{
    STORE(process.phase, PHASE_ENDED);
    thread_ignore();
    sources_leave_child();
}

static void on_fork_in_child(void)
{
    SHELTERED(leave_to_parent);
}

/* No other thread records before all is ready, and the gate opens. */
static void start(void)
{
    libc_bind();
    if (!COMPARE_AND_SWAP(process.phase, &(uint32_t){PHASE_DORMANT}, PHASE_STARTING))
        return;
    int state = admission_is_build_probe() ? -1 : open_experiment();
    if (state < 0) {
        STORE(process.phase, PHASE_ENDED);
        return;
    }
    leave_note();
    note_command();
    pthread_atfork(NULL, NULL, on_fork_in_child);
    ending_init();
    buffer_init();
    monitor_start(state);
    sys_close(state);
    claim_settle(&process.claim);
    exclusion_init();
    sources_start();
    if (!COMPARE_AND_SWAP(process.phase, &(uint32_t){PHASE_STARTING}, PHASE_RECORDING))
        return;
    threads_init();
    __atomic_fetch_or(&BOARD.gate, GATE_OPEN, __ATOMIC_SEQ_CST);
    sources_opened();
    process.record->tool_ticks = clock_ticks() - process.record->start.ticks;
}

void process_start(void)
{
    SHELTERED(start);
}

static void start_if_program(void)
{
    libc_bind();
    if (admission_is_program())
        start();
}

__attribute__((constructor)) static void on_load(void)
{
    SHELTERED(start_if_program);
}
