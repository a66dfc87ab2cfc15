#include "runtime/core/sources.h"

#include "runtime/core/interpose.h"
#include "runtime/core/process.h"
#include "runtime/gpu/cuda.h"
#include "runtime/gpu/session.h"
#include "runtime/hooks/throttle.h"
#include "runtime/io/access.h"
#include "runtime/mpi/library.h"
#include "runtime/openmp/locks.h"
#include "runtime/python/interpreter.h"
#include "runtime/sampling/callers.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/unwind.h"
#include "runtime/signals/actions.h"
#include "runtime/signals/signal_stack.h"

void sources_start(void)
{
    mpi_check_reachable();
    throttle_init();
    unwind_init();
    python_init();
    callers_init();
    sampler_init();
    actions_init();
    if (!interpose_precedes_libc())
        return;
    streams_watch();
    fortran_statements_watch();
    cxx_streams_watch();
    lock_routines_watch();
    process_set_flag(PROCESS_IO_WATCHED);
}

void sources_opened(void)
{
    sampler_invite_threads();
    gpu_catch_up();
}

/* The program's last words must not wait for the writer, nor be lost if that is killed. */
void sources_before_exit(void)
{
    streams_flush();
    gpu_finish();
}

void sources_stop(void)
{
    cuda_check_other_tool();
    sampler_check_threads();
}

void sources_leave_child(void)
{
    loan_forget();
    signal_stack_forget();
}

void sources_thread_start(struct thread *thread)
{
    sampler_start(thread);
}

void sources_thread_stop(struct thread *thread)
{
    sampler_stop(thread);
}

void sources_recover(void)
{
    lock_abandon(&mpi.lock);
}

void sources_tick(void)
{
    loan_check();
    sampler_check_threads();
}
