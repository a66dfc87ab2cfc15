#include "runtime/mpi/session.h"

#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/recording.h"
#include "runtime/mpi/comms.h"
#include "runtime/mpi/messages.h"

void mpi_started(struct call *call)
{
    int rank, size, threading;
    REAL_MPI(Comm_rank)(mpi.world, &rank);
    REAL_MPI(Comm_size)(mpi.world, &size);
    REAL_MPI(Query_thread)(&threading);
    if ((uint32_t)rank != process.launch.rank || (size > 1 && !process.launch.has_launcher))
        notice("rank", "the launcher does not tell the ranks their numbers, so each leaves an "
                       "experiment of its own; use mpirun, srun or a PMIx launcher");
    mpi.is_threaded = threading == MPI_THREAD_MULTIPLE;
    mpi.world_size = size;
    if ((uint32_t)size > process.launch.rank)
        process.record->size = size;
    messages_init();
    comms_init();
    process_set_flag(PROCESS_MPI_STARTED);
    recording_set_parallel(true, call->end_ticks);
}

void mpi_finishing(struct call *call)
{
    recording_set_parallel(false, call->start_ticks);
}

void mpi_finished(void)
{
    process_set_flag(PROCESS_MPI_FINISHED);
}

void mpi_control(int level)
{
    if (level == 0 || level == 1)
        recording_pause(PAUSED_BY_PROGRAM, level == 0, clock_ticks());
}
