#include "runtime/sampling/usage.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "runtime/core/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"
#include "runtime/format/events.h"
#include "runtime/io/files.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct usage_record *record;
static uint64_t spacing_ticks;
static uint64_t first_cpu_ns;

void usage_init(void)
{
    struct sysinfo machine;
    if (!(record = state_reserve(sizeof *record, 1)))
        return;
    if (sysinfo(&machine) == 0)
        record->node_bytes = (uint64_t)machine.totalram * machine.mem_unit;
    first_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    state_publish(record, RECORD_USAGE);
}

void usage_note_cores(void)
{
    uint64_t mask[LENGTH(record->cpu_mask)] = {0};
    if (!record || SYS(sched_getaffinity, 0, sizeof mask, mask) < 0)
        return;
    uint32_t cpus = 0;
    for (size_t word = 0; word < LENGTH(mask); word++)
        cpus += __builtin_popcountll(
            __atomic_or_fetch(&record->cpu_mask[word], mask[word], __ATOMIC_RELAXED));
    record->cpus = cpus;
}

/* The trace buffer is resident too, and is not the program's. */
static uint64_t program_bytes(const char *status, const char *field)
{
    const char *found = strstr(status, field);
    uint64_t bytes = found ? strtoull(found + strlen(field), NULL, 10) << 10 : 0;
    uint64_t buffer_bytes = process.record->chunks * CHUNK_BYTES;
    if (buffer_bytes > process.settings.memory_bytes)
        buffer_bytes = process.settings.memory_bytes;
    return bytes > buffer_bytes ? bytes - buffer_bytes : 0;
}

/* When the points run out, every other one goes and the later ones come half as often. */
static void add_point(void)
{
    if (record->count &&
        record->latest.ticks - record->points[record->count - 1].ticks < spacing_ticks)
        return;
    if (record->count == USAGE_POINTS) {
        for (size_t index = 0; index < USAGE_POINTS / 2; index++)
            record->points[index] = record->points[2 * index + 1];
        STORE(record->count, USAGE_POINTS / 2);
        spacing_ticks = (record->latest.ticks - process.record->start.ticks) / (USAGE_POINTS / 2);
    }
    record->points[record->count] = record->latest;
    STORE(record->count, record->count + 1);
}

void usage_note(void)
{
    char status[4096];
    struct rusage resources;
    if (!record || sys_read_text("/proc/self/status", status, sizeof status) < 0 ||
        SYS(getrusage, RUSAGE_SELF, &resources) < 0)
        return;
    pthread_mutex_lock(&lock);
    record->latest = (struct usage_point){
        .ticks = clock_ticks(),
        .resident_bytes = program_bytes(status, "VmRSS:"),
        .cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - first_cpu_ns,
        .preemptions = resources.ru_nivcsw,
        .bytes_read = LOAD(io_bytes[IO_READ]),
        .bytes_written = LOAD(io_bytes[IO_WRITE]),
    };
    uint64_t peak = program_bytes(status, "VmHWM:");
    if (peak > record->peak_resident_bytes)
        record->peak_resident_bytes = peak;
    add_point();
    pthread_mutex_unlock(&lock);
}
