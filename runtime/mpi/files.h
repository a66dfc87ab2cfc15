/* MPI-IO. It is counted here, as the program asked for it, and not again where MPI calls libc. */
#pragma once

#include "runtime/io/files.h"
#include "runtime/mpi/call.h"

void mpi_file_opened(struct call *call, mpi_handle comm, const char *name, mpi_handle handle);
void mpi_file_used(struct call *call, mpi_handle handle, enum io_direction direction,
                   uint64_t bytes);

/* After a collective call, even one that failed: it may have succeeded on the other ranks. */
void mpi_file_shared(struct call *call, mpi_handle handle);

/* The handle was kept in the call before MPI reset it. */
void mpi_file_closing(struct call *call, const mpi_handle *handle);
void mpi_file_closed(struct call *call);
