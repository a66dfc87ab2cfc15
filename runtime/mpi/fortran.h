/*
 * Open MPI's Fortran bindings call the C functions by their PMPI_ names, so the C wrappers catch
 * all three of them. But they also call a few for their own needs, such as MPI_Comm_size to
 * convert an array, and those calls are not the program's.
 */
#pragma once

#include "runtime/core/thread.h"
#include "runtime/mpi/library.h"

void fortran_find_bindings(void);
bool fortran_calls_for_itself(struct thread *thread, enum mpi_function function, uintptr_t caller);
