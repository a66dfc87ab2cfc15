#include "runtime/core/admission.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/core/modules.h"
#include "runtime/core/settings.h"
#include "runtime/core/sys.h"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Judged by the executable, since a script's process is named after the script. */
static bool only_starts_others(void)
{
    static const char *const prefixes[] = {
        "mpirun", "mpiexec", "orterun", "orted",   "prterun", "prun",   "prted",   "srun",
        "salloc", "sbatch",  "aprun",   "jsrun",   "ibrun",   "flux",   "hydra_",  "waitline",
        "ssh",    "timeout", "nohup",   "taskset", "numactl", "stdbuf", "busybox", "ompi_info"};
    static const char *const names[] = {"sh",  "dash", "bash", "zsh",  "ksh",    "csh",    "tcsh",
                                        "env", "time", "nice", "make", "setsid", "prlimit"};
    char path[512] = "";
    SYS(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    const char *name = basename(path);
    bool found = false;
    for (size_t index = 0; index < LENGTH(prefixes); index++)
        found |= starts_with(name, prefixes[index]);
    for (size_t index = 0; index < LENGTH(names); index++)
        found |= strcmp(name, names[index]) == 0;
    return found;
}

bool admission_uses_mpi(void)
{
    return module_loaded("libmpi.so") || module_loaded("libmpich.so");
}

bool admission_is_program(void)
{
    if (module_any_wrapped())
        return true;
    const char *command = getenv(RUN_COMMAND_VARIABLE);
    bool is_command = command && strtol(command, NULL, 10) == getpid();
    return (is_command || admission_uses_mpi()) && !only_starts_others();
}

bool admission_is_build_probe(void)
{
    return starts_with(program_invocation_short_name, "conftest") ||
           starts_with(program_invocation_short_name, "cmTC_");
}
