#include "runtime/core/monitor.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "runtime/attendant/vitals.h"
#include "runtime/core/energy.h"
#include "runtime/core/helper.h"
#include "runtime/core/memory.h"
#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/recording.h"
#include "runtime/core/sources.h"
#include "runtime/core/state.h"
#include "runtime/system/clock.h"

union board_page board_page;
_Static_assert(sizeof(struct board) <= PAGE_BYTES, "only so much of it is shared");

static struct usage_record *usage;
static void *life_keeper;

void monitor_init(void)
{
    usage = state_reserve(sizeof *usage, 1);
    struct sysinfo machine = {0};
    SYS(sysinfo, &machine);
    usage->node_bytes = (uint64_t)machine.totalram * machine.mem_unit;
    state_publish(usage, RECORD_USAGE);
    BOARD = (struct board){
        .pid = (int32_t)SYS(getpid),
        .clock_is_counter = clock_is_counter,
        .start_after_ns = process.settings.start_after_ns,
        .stop_after_ns = process.settings.stop_after_ns,
        .usage_offset = (char *)usage - (char *)process.record,
        .first_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID),
    };
}

/* Moves the board into a file, and locks that for the life of this address space. */
static long share_board(int board)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", board);
    int life = sys_open(path, O_RDONLY);
    long result = life < 0 ? life : SYS(flock, life, LOCK_EX);
    if (result >= 0 && !(life_keeper = keeper_create(life)))
        result = -ENOMEM;
    sys_close(life);
    if (result >= 0)
        result = SYS(write, board, &board_page, PAGE_BYTES);
    if (result >= 0)
        result = SYS(mmap, &board_page, page_bytes(), PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_FIXED, board, 0);
    return result < 0 ? result : 0;
}

/* Then the monitor would become the program's child after all, and be waited for. */
static bool adopts_orphans(void)
{
    int is_reaper = 0;
    SYS(prctl, PR_GET_CHILD_SUBREAPER, &is_reaper);
    return is_reaper || BOARD.pid == 1;
}

static bool start(int state)
{
    energy_prepare(&BOARD.energy);
    int board = (int)SYS(memfd_create, "waitline", MFD_CLOEXEC);
    const int descriptors[MONITOR_DESCRIPTORS] = {-1, -1, -1, board, state, process.claim.state};
    bool is_started = board >= 0 && share_board(board) == 0 &&
                      helper_detach(helper_plan(WATCH_ARGUMENT), descriptors);
    sys_close(board);
    return is_started;
}

void monitor_start(int state)
{
    if (!adopts_orphans() && start(state)) {
        if (process.settings.start_after_ns)
            recording_pause(PAUSED_BEFORE_WINDOW, true, clock_ticks());
        return;
    }
    state_add_text(TEXT_NOTICE, "A rank ran without its monitor, so its memory was noted only at "
                                "its end, and if it was killed it ends at its last event");
    if (process.settings.start_after_ns || process.settings.stop_after_ns)
        notice("monitor", "cannot start the monitor; the whole run is recorded, not a window");
}

void monitor_answer(void)
{
    __atomic_fetch_and(&BOARD.gate, ~GATE_KNOCKED, __ATOMIC_SEQ_CST);
    if (LOAD(process.record->end_ticks)) {
        process_stop_recording();
        return;
    }
    if (LOAD(BOARD.opened_ticks))
        recording_pause(PAUSED_BEFORE_WINDOW, false, BOARD.opened_ticks);
    sources_tick();
}

void monitor_note_end(void)
{
    struct rusage resources = {0};
    SYS(getrusage, RUSAGE_SELF, &resources);
    char status[STATUS_BYTES];
    sys_read_text("/proc/thread-self/status", status, sizeof status);
    vitals_note(&BOARD, process.record, status, resources.ru_nivcsw);
}

void monitor_dismiss(void)
{
    keeper_destroy(life_keeper);
}

void monitor_note_cores(void)
{
    uint64_t mask[LENGTH(usage->cpu_mask)] = {0};
    SYS(sched_getaffinity, 0, sizeof mask, mask);
    uint32_t cpus = 0;
    for (size_t word = 0; word < LENGTH(mask); word++)
        cpus += __builtin_popcountll(
            __atomic_or_fetch(&usage->cpu_mask[word], mask[word], __ATOMIC_RELAXED));
    usage->cpus = cpus;
}
