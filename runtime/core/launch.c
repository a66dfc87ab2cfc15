#include "runtime/core/launch.h"

#include <stdlib.h>

#include "runtime/core/clock.h"
#include "runtime/core/sys.h"

/* The value of the first variable that holds a number, or -1. */
static long first_number(const char *const *variables)
{
    for (; *variables; variables++) {
        const char *text = getenv(*variables);
        char *end;
        long value = text ? strtol(text, &end, 10) : -1;
        if (value >= 0 && value < MAX_RANKS && end != text)
            return value;
    }
    return -1;
}

static uint64_t hash_variables(const char *const *variables)
{
    uint64_t hash = 0;
    for (; *variables; variables++) {
        const char *value = getenv(*variables);
        hash = value ? hash_text(hash, value) : hash;
    }
    return hash;
}

struct launch launch_read(void)
{
    static const char *const ranks[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL};
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS",
                                        NULL};
    static const char *const own_jobs[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
                                           "OMPI_MCA_orte_precondition_transports", NULL};
    static const char *const batch_jobs[] = {"SLURM_JOB_ID", "SLURM_STEP_ID", "PMI_JOBID",
                                             "PBS_JOBID", NULL};
    long rank = first_number(ranks);
    /* Slurm sets SLURM_PROCID in the batch script too, where nothing was launched. */
    if (rank < 0 && getenv("SLURM_STEP_NUM_TASKS"))
        rank = first_number((const char *const[]){"SLURM_PROCID", NULL});
    if (rank < 0)
        return (struct launch){.job = hash_mix(clock_ns(CLOCK_REALTIME), SYS(getpid)), .size = 1};

    long size = first_number(sizes);
    uint64_t job = hash_variables(own_jobs);
    if (!job)
        job = hash_variables(batch_jobs);
    return (struct launch){
        .job = job ? job : hash_mix(0, SYS(getppid)),
        .rank = rank,
        .size = size > rank ? size : 0,
        .has_launcher = true,
        .has_several_programs = first_number((const char *const[]){"OMPI_NUM_APP_CTX", NULL}) > 1,
    };
}
