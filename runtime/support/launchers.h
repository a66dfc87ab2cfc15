/*
 * The launchers: their programs, and the variables by which they tell a process who it is. One
 * table serves the runtime, `waitline run` and the analyzer. It needs libc alone.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct launcher {
    const char *rank; /* any of these may be NULL */
    const char *size;
    const char *program_count;
    const char *node_folder; /* shared by the job's ranks on one node, and removed with the job */
    const char *jobs[3];     /* together, they tell the job from all others */
    bool is_batch;           /* its variables are also set where another launcher works within it */
    const char *programs[12]; /* here and in `jobs`, the last place must stay NULL */
};

/* Where several have set their variables, the first one counts. */
extern const struct launcher launchers[];
extern const size_t launcher_count;

/* Each is -1 if no launcher says. Without a rank, the process was not started by one. */
long launcher_rank(void);
long launcher_size(void);
long launcher_program_count(void);

/* NULL if there is none. */
const char *launcher_node_folder(void);

/* By the whole name of an executable. */
bool launcher_has_program(const char *name);
