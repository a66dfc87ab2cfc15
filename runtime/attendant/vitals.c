#include "runtime/attendant/vitals.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/format/events.h"
#include "runtime/system/clock.h"
#include "runtime/system/sys.h"

uint64_t status_number(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* The trace buffer is resident too, and is not the program's. */
static uint64_t program_bytes(const struct process_record *process, uint64_t kilobytes)
{
    uint64_t buffer_bytes = process->chunks * CHUNK_BYTES;
    if (buffer_bytes > process->memory_bytes)
        buffer_bytes = process->memory_bytes;
    return kilobytes << 10 > buffer_bytes ? (kilobytes << 10) - buffer_bytes : 0;
}

/* When the points run out, every other one goes and the later ones come half as often. */
static void add_point(struct board *board, struct usage_record *usage, uint64_t start_ticks)
{
    if (usage->count &&
        usage->latest.ticks - usage->points[usage->count - 1].ticks < board->spacing_ticks)
        return;
    if (usage->count == USAGE_POINTS) {
        for (size_t index = 0; index < USAGE_POINTS / 2; index++)
            usage->points[index] = usage->points[2 * index + 1];
        STORE(usage->count, USAGE_POINTS / 2);
        board->spacing_ticks = (usage->latest.ticks - start_ticks) / (USAGE_POINTS / 2);
    }
    usage->points[usage->count] = usage->latest;
    STORE(usage->count, usage->count + 1);
}

static void note_usage(struct board *board, struct process_record *process, const char *status,
                       uint64_t preemptions)
{
    struct usage_record *usage = (void *)((char *)process + board->usage_offset);
    uint64_t resident_kilobytes = status_number(status, "\nVmRSS:");
    uint64_t cpu_ns = clock_ns(clock_of_process(board->pid));
    if (!resident_kilobytes || !cpu_ns)
        return;
    usage->latest = (struct usage_point){
        .ticks = clock_ticks(),
        .resident_bytes = program_bytes(process, resident_kilobytes),
        .cpu_ns = cpu_ns - board->first_cpu_ns,
        .preemptions =
            preemptions > usage->latest.preemptions ? preemptions : usage->latest.preemptions,
        .bytes_read = LOAD(board->io_bytes[IO_READ]),
        .bytes_written = LOAD(board->io_bytes[IO_WRITE]),
    };
    uint64_t peak = program_bytes(process, status_number(status, "\nVmHWM:"));
    if (peak > usage->peak_resident_bytes)
        usage->peak_resident_bytes = peak;
    add_point(board, usage, process->start.ticks);
}

void vitals_note(struct board *board, struct process_record *process, const char *status,
                 uint64_t preemptions)
{
    /* If the other is at it, its note will do. */
    if (EXCHANGE(board->is_noting, true))
        return;
    if (!LOAD(process->end_ticks)) {
        note_usage(board, process, status, preemptions);
        uint32_t next = !process->latest;
        process->readings[next] = clock_read_all();
        STORE(process->latest, next);
    }
    STORE(board->is_noting, false);
}
