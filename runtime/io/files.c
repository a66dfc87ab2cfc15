#include "runtime/io/files.h"

#include <otf2/OTF2_Definitions.h>
#include <otf2/OTF2_Events.h>
#include <stdio.h>

#include "runtime/core/lock.h"
#include "runtime/core/memory.h"
#include "runtime/core/polls.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"
#include "runtime/python/lines.h"

#define POOL_PATH "(other files)"
#define MODULES_PATH "(Python modules)"

enum {
    MOST_FILES = 4096,
    MOST_NAMED_FILES = 256, /* those that have regions of their own */
    /* After so many calls on a file, the quick ones merge in the trace as failed polls do. */
    MOST_SINGLE_CALLS = 1000,
    QUICK_IN_COSTS = 4096,
};

struct file {
    struct file_record *record;
    struct region *regions[IO_DIRECTIONS];
};

static struct lock lock;
static struct table by_path;

static struct file *add_file(const char *path, uint64_t key)
{
    size_t size = strlen(path) + 1;
    struct file *file = memory_take(sizeof *file);
    if (!file || !(file->record = state_reserve(sizeof *file->record + size, 1)) ||
        !table_set(&by_path, key, file))
        return NULL;
    file->record->id = by_path.count - 1;
    file->record->is_pool = key == 0;
    memcpy(file->record->path, path, size);
    state_publish(file->record, RECORD_FILE);
    return file;
}

struct file *file_named(const char *path)
{
    /* The kernel's, and one that LLVM's OpenMP runtime keeps for itself. */
    static const char *const not_files[] = {"/proc/", "/sys/", "/memfd:", "/dev/shm/__KMP_"};
    for (size_t index = 0; index < LENGTH(not_files); index++)
        if (strncmp(path, not_files[index], strlen(not_files[index])) == 0)
            return NULL;
    /* Imports read thousands, which would take all the names and push the data out of sight. */
    path = python_file_is_module(path) ? MODULES_PATH : path;
    uint64_t key = hash_text(0, path) | 1;
    lock_take(&lock);
    struct file *file = table_get(&by_path, key);
    if (!file && by_path.count < MOST_FILES)
        file = add_file(path, key);
    else if (!file && !(file = table_get(&by_path, 0)))
        file = add_file(POOL_PATH, 0);
    lock_release(&lock);
    return file;
}

uint32_t file_id(const struct file *file)
{
    return file->record->id;
}

/* The region's name has the file's, so that a wait caused by it names the file. */
static struct region *make_region(struct file *file, enum io_direction direction)
{
    static const char *const verbs[IO_DIRECTIONS] = {"read", "write", "open/close/sync"};
    char name[NAME_MAX + 32];
    snprintf(name, sizeof name, "%s %s", verbs[direction],
             file->record->id < MOST_NAMED_FILES ? file_name(file->record->path) : POOL_PATH);
    struct region *region = region_named(
        REGION_IO,
        direction == IO_METADATA ? OTF2_REGION_ROLE_FILE_IO_METADATA : OTF2_REGION_ROLE_FILE_IO,
        name, "", 0);
    STORE(file->regions[direction], region);
    return region;
}

struct region *file_region(struct file *file, enum io_direction direction)
{
    struct region *region = LOAD(file->regions[direction]);
    return region ? region : SHELTERED(make_region, file, direction);
}

static void trace_call(struct thread *thread, struct file *file, enum io_direction direction,
                       uint64_t bytes, uint64_t end_ticks)
{
    if (direction != IO_METADATA)
        emit(thread,
             &(struct event){.kind = EVENT_IO_BEGIN,
                             .file = file->record->id,
                             .operation = direction == IO_READ ? OTF2_IO_OPERATION_MODE_READ
                                                               : OTF2_IO_OPERATION_MODE_WRITE,
                             .bytes = bytes});
    thread_advance(thread, end_ticks);
    if (direction != IO_METADATA)
        emit(thread,
             &(struct event){.kind = EVENT_IO_COMPLETE, .file = file->record->id, .bytes = bytes});
    stack_leave(thread);
}

bool file_call_is_quick(uint64_t ticks)
{
    return ticks < QUICK_IN_COSTS * process.record->visit_cost_ticks;
}

void file_add_call(struct thread *thread, struct file *file, enum io_direction direction,
                   uint64_t bytes, uint64_t start_ticks, uint64_t end_ticks)
{
    struct region *region = thread->paused ? NULL : file_region(file, direction);
    if (!region)
        return;
    struct io_totals *totals = &file->record->totals[direction];
    uint64_t ticks = end_ticks > start_ticks ? end_ticks - start_ticks : 0;
    uint64_t calls = ADD(totals->calls, 1);
    ADD(totals->bytes, bytes);
    ADD(totals->ticks, ticks);
    ADD(BOARD.io_bytes[direction], bytes);
    if (direction != IO_METADATA)
        ADD(file->record->sizes[size_class(bytes)], 1);
    bool is_frequent = calls > MOST_SINGLE_CALLS || file->record->id >= MOST_NAMED_FILES;
    if (is_frequent && file_call_is_quick(ticks)) {
        polls_add(thread, region, start_ticks, end_ticks);
        return;
    }
    thread_advance(thread, start_ticks);
    if (stack_enter(thread,
                    (struct frame){.region = region, .position = thread_position(thread) - 1}))
        trace_call(thread, file, direction, bytes, end_ticks);
}
