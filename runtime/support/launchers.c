#include "runtime/support/launchers.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/format/records.h"

const struct launcher launchers[] = {
    {.rank = "OMPI_COMM_WORLD_RANK",
     .size = "OMPI_COMM_WORLD_SIZE",
     .program_count = "OMPI_NUM_APP_CTX",
     .jobs = {"OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"},
     .programs = {"mpirun", "mpiexec", "mpirun.openmpi", "mpiexec.openmpi", "orterun", "orted",
                  "ompi_info"}},
    {.rank = "PMIX_RANK",
     .node_folder = "PMIX_SERVER_TMPDIR",
     .jobs = {"PMIX_NAMESPACE"},
     .programs = {"prte", "prterun", "prun", "prted", "jsrun"}},
    {.rank = "PMI_RANK",
     .size = "PMI_SIZE",
     .programs = {"mpiexec.hydra", "mpirun.mpich", "mpiexec.mpich", "hydra_pmi_proxy",
                  "hydra_bstrap_proxy", "mpirun_rsh", "mpispawn", "flux", "flux-broker",
                  "flux-shell"}},
    {.rank = "SLURM_PROCID",
     .size = "SLURM_STEP_NUM_TASKS",
     .jobs = {"SLURM_JOB_ID", "SLURM_STEP_ID"},
     .is_batch = true,
     .programs = {"srun", "salloc", "sbatch", "ibrun"}},
    {.jobs = {"PMI_JOBID", "PBS_JOBID"}, .is_batch = true, .programs = {"aprun"}},
};

const size_t launcher_count = sizeof launchers / sizeof *launchers;

static long number_in(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    char *end;
    long value = text ? strtol(text, &end, 10) : -1;
    return value >= 0 && value <= MAX_RANKS && end != text ? value : -1;
}

long launcher_rank(void)
{
    long rank = -1;
    /* A batch script has a rank too, but no size: nothing was launched there. */
    for (size_t index = 0; rank < 0 && index < launcher_count; index++)
        if (!launchers[index].is_batch || number_in(launchers[index].size) >= 0)
            rank = number_in(launchers[index].rank);
    return rank < MAX_RANKS ? rank : -1;
}

long launcher_size(void)
{
    long size = -1;
    for (size_t index = 0; size < 0 && index < launcher_count; index++)
        size = number_in(launchers[index].size);
    return size;
}

long launcher_program_count(void)
{
    long count = -1;
    for (size_t index = 0; count < 0 && index < launcher_count; index++)
        count = number_in(launchers[index].program_count);
    return count;
}

const char *launcher_node_folder(void)
{
    const char *folder = NULL;
    for (size_t index = 0; !folder && index < launcher_count; index++)
        folder = launchers[index].node_folder ? getenv(launchers[index].node_folder) : NULL;
    return folder;
}

bool launcher_has_program(const char *name)
{
    bool found = false;
    for (size_t index = 0; index < launcher_count; index++)
        for (const char *const *program = launchers[index].programs; *program; program++)
            found |= strcmp(*program, name) == 0;
    return found;
}
