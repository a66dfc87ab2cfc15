/*
 * Which processes record. The runtime is also loaded into build probes and, when it is preloaded,
 * into launchers, shells and every tool that a job script runs: it stays inert in those.
 */
#pragma once

#include <stdbool.h>

/* The last part of argv[0], under the name that no program may take. */
extern char *__progname;

/* A process that is not the program at load time still becomes it by calling MPI_Init. */
bool admission_is_program(void);
bool admission_is_build_probe(void);
bool admission_uses_mpi(void);
