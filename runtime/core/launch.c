#include "runtime/core/launch.h"

#include <stdlib.h>

#include "runtime/support/launchers.h"
#include "runtime/system/clock.h"
#include "runtime/system/sys.h"

/* 0 if no launcher of this sort has named the job. */
static uint64_t hash_job(bool is_batch)
{
    uint64_t hash = 0;
    for (size_t index = 0; index < launcher_count; index++)
        for (const char *const *variable = launchers[index].jobs; *variable; variable++) {
            const char *value = launchers[index].is_batch == is_batch ? getenv(*variable) : NULL;
            hash = value ? hash_text(hash, value) : hash;
        }
    return hash;
}

struct launch launch_read(void)
{
    long rank = launcher_rank();
    if (rank < 0)
        return (struct launch){.job = hash_mix(clock_ns(CLOCK_REALTIME), SYS(getpid)), .size = 1};
    long size = launcher_size();
    uint64_t job = hash_job(false);
    if (!job)
        job = hash_job(true);
    return (struct launch){
        .job = job ? job : hash_mix(0, SYS(getppid)),
        .rank = rank,
        .size = size > rank ? size : 0,
        .has_launcher = true,
        .has_several_programs = launcher_program_count() > 1,
    };
}
