/* All that the generated wrappers call. */
#pragma once

#include "runtime/core/process.h"
#include "runtime/mpi/call.h"
#include "runtime/mpi/collectives.h"
#include "runtime/mpi/comms.h"
#include "runtime/mpi/completions.h"
#include "runtime/mpi/files.h"
#include "runtime/mpi/meetings.h"
#include "runtime/mpi/messages.h"
#include "runtime/mpi/origins.h"
#include "runtime/mpi/requests.h"
#include "runtime/mpi/session.h"
#include "runtime/mpi/windows.h"

#define HANDLE(pointer) mpi_handle_at(pointer, 0)
