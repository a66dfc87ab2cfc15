/* What the kernel's scheduler tells of one thread, to the rank and to its monitor. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "runtime/format/records.h"
#include "runtime/system/clock.h"
#include "runtime/system/sys.h"

/*
 * The file has the thread's time on a core, its time in a run queue, and its number of turns. All
 * are 0 where the kernel keeps no such account; this then returns false, as for a thread that is
 * gone.
 */
static inline bool schedstat_read(int32_t pid, int32_t tid, struct schedule_reading *reading)
{
    char text[80];
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/schedstat", pid, tid);
    sys_read_text(path, text, sizeof text);
    char *rest = text;
    reading->ticks = clock_ticks();
    reading->cpu_ns = strtoull(rest, &rest, 10);
    reading->ready_ns = strtoull(rest, &rest, 10);
    return strtoull(rest, NULL, 10) > 0;
}

static inline void schedstat_note_cores(struct schedule_record *record, int32_t tid)
{
    uint64_t mask[CPU_MASK_WORDS] = {0};
    if (SYS(sched_getaffinity, tid, sizeof mask, mask) > 0)
        for (size_t word = 0; word < CPU_MASK_WORDS; word++)
            STORE(record->cpu_mask[word], mask[word]);
}
