#include "runtime/mpi/files.h"

#include <stdlib.h>

#include "runtime/core/process.h"
#include "runtime/core/table.h"

static struct table by_handle;

void mpi_file_opened(struct call *call, const char *name, MPI_File handle)
{
    int kept_errno = errno;
    /* ROMIO takes the kind of file system as a prefix, as in "ufs:out.dat". */
    const char *colon = strchr(name, ':');
    char path[PATH_MAX];
    if (realpath(name, path) || (colon && realpath(colon + 1, path)) ||
        process_absolute_path(path, sizeof path, name)) {
        struct file *file = file_named(path);
        mpi_lock();
        if (file)
            table_set(&by_handle, (uintptr_t)handle, file);
        mpi_unlock();
        mpi_file_used(call, handle, IO_METADATA, 0);
    }
    errno = kept_errno;
}

void mpi_file_used(struct call *call, MPI_File handle, enum io_direction direction, uint64_t bytes)
{
    mpi_lock();
    struct file *file = table_get(&by_handle, (uintptr_t)handle);
    mpi_unlock();
    if (file && call->region)
        file_add_call(call->thread, file, direction, bytes, call->start_ticks, call->end_ticks);
}

void mpi_file_closed(struct call *call)
{
    mpi_file_used(call, call->file, IO_METADATA, 0);
    mpi_lock();
    table_remove(&by_handle, (uintptr_t)call->file);
    mpi_unlock();
}
