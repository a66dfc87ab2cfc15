#include "runtime/mpi/files.h"

#include <stdlib.h>

#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/table.h"
#include "runtime/mpi/meetings.h"

struct open_file {
    struct file *file; /* NULL if its calls are not counted */
    struct series series;
    struct open_file *next_spare;
};

static struct table by_handle;
static struct open_file *spare_files;

static struct file *find_file(const char *name)
{
    /* ROMIO takes the kind of file system as a prefix, as in "ufs:out.dat". */
    const char *colon = strchr(name, ':');
    char path[PATH_MAX];
    return realpath(name, path) || (colon && realpath(colon + 1, path)) ||
                   process_absolute_path(path, sizeof path, name)
               ? file_named(path)
               : NULL;
}

static void add_call(struct call *call, struct file *file, enum io_direction direction,
                     uint64_t bytes)
{
    if (file && call->region)
        file_add_call(call->thread, file, direction, bytes, call->start_ticks, call->end_ticks);
}

static void keep_open(mpi_handle handle, struct file *file, struct series series)
{
    mpi_lock();
    struct open_file *open = spare_files ? spare_files : memory_take(sizeof *open);
    if (open) {
        spare_files = spare_files ? spare_files->next_spare : NULL;
        *open = (struct open_file){file, series};
        table_set(&by_handle, handle, open);
    }
    mpi_unlock();
}

static struct open_file *find_open(mpi_handle handle)
{
    mpi_lock();
    struct open_file *open = table_get(&by_handle, handle);
    mpi_unlock();
    return open;
}

void mpi_file_opened(struct call *call, mpi_handle comm, const char *name, mpi_handle handle)
{
    struct file *file = SHELTERED(find_file, name);
    add_call(call, file, IO_METADATA, 0);
    keep_open(handle, file, meeting_on(call, comm));
}

void mpi_file_used(struct call *call, mpi_handle handle, enum io_direction direction,
                   uint64_t bytes)
{
    const struct open_file *open = find_open(handle);
    if (open)
        add_call(call, open->file, direction, bytes);
}

void mpi_file_shared(struct call *call, mpi_handle handle)
{
    struct open_file *open = find_open(handle);
    if (open)
        meeting_in(call, &open->series);
}

void mpi_file_closing(struct call *call, const mpi_handle *handle)
{
    call->file = handle ? mpi_take_handle(&by_handle, *handle) : NULL;
}

void mpi_file_closed(struct call *call)
{
    struct open_file *open = call->file;
    if (!open)
        return;
    add_call(call, open->file, IO_METADATA, 0);
    meeting_in(call, &open->series);
    mpi_lock();
    open->next_spare = spare_files;
    spare_files = open;
    mpi_unlock();
}
