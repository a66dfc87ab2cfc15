#include "runtime/attendant/roll_call.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/attendant/schedstat.h"

static char *state;
static size_t state_bytes;

/* A thread may be bound to fewer. The kernel cuts a wish for all down to what the job may have. */
static uint32_t count_node_cores(void)
{
    cpu_set_t own;
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    if (sched_getaffinity(0, sizeof own, &own) != 0 || sched_setaffinity(0, sizeof all, &all) != 0)
        return 0;
    bool is_known = sched_getaffinity(0, sizeof all, &all) == 0;
    sched_setaffinity(0, sizeof own, &own);
    return is_known ? CPU_COUNT(&all) : 0;
}

static bool map_state(size_t bytes)
{
    if (bytes <= state_bytes)
        return true;
    void *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, MONITOR_STATE, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (state)
        munmap(state, state_bytes);
    state = mapping;
    state_bytes = bytes;
    return true;
}

static void note_thread(int32_t pid, struct schedule_record *record)
{
    int32_t tid = LOAD(record->tid);
    struct schedule_reading reading;
    if (!tid || !schedstat_read(pid, tid, &reading))
        return;
    STORE(record->latest_tid, 0);
    SIGNAL_FENCE();
    record->latest = reading;
    STORE(record->latest_tid, tid);
    schedstat_note_cores(record, tid);
}

void roll_call_take(const struct board *board)
{
    static uint32_t node_cores;
    if (!node_cores)
        node_cores = count_node_cores();
    uint64_t offset = LOAD(board->schedule_offset);
    if (!offset || !map_state(offset + sizeof(struct schedule_record)))
        return;
    while (offset) {
        struct schedule_record *record = (void *)(state + offset);
        record->node_cores = node_cores;
        note_thread(board->pid, record);
        offset = record->earlier_offset < offset ? record->earlier_offset : 0;
    }
}
