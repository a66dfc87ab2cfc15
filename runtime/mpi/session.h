/* The start and the end of MPI, and MPI_Pcontrol. */
#pragma once

#include "runtime/mpi/call.h"

void mpi_started(struct call *call);
void mpi_finishing(struct call *call);
void mpi_finished(void);
void mpi_control(int level);
