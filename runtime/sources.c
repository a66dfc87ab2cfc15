#include "runtime/core/sources.h"

#include <dlfcn.h>

#include "runtime/core/process.h"
#include "runtime/hooks/throttle.h"
#include "runtime/io/access.h"
#include "runtime/mpi/library.h"
#include "runtime/sampling/callers.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/unwind.h"
#include "runtime/sampling/usage.h"

void sources_start(void)
{
    mpi_check_reachable();
    throttle_init();
    unwind_init();
    callers_init();
    usage_init();
    sampler_init();
    /* libc comes first if only a library was linked with the wrapper. */
    if (dlsym(RTLD_DEFAULT, "write") != (void *)write &&
        dlsym(RTLD_DEFAULT, "fdatasync") != (void *)fdatasync)
        return;
    streams_watch();
    process_set_flag(PROCESS_IO_WATCHED);
}

/* The program's last words must not wait for the writer, nor be lost if that is killed. */
void sources_before_exit(void)
{
    streams_flush();
}

void sources_stop(void)
{
    usage_note();
}

void sources_thread_start(struct thread *thread)
{
    usage_note_cores();
    sampler_start(thread);
}

void sources_thread_stop(struct thread *thread)
{
    sampler_stop(thread);
}

void sources_tick(void)
{
    usage_note();
    sampler_check_handler();
}
