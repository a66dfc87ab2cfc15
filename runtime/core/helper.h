/*
 * Running the helper programs: the writer, which does all that needs libraries, and the attendant.
 * The program sees no SIGCHLD and no child that it could wait for. All of this is for the shelter.
 */
#pragma once

#include <stdbool.h>

#include "runtime/attendant/board.h"

enum helper { HELPER_WRITER, HELPER_ATTENDANT, HELPER_EXIT, HELPER_COUNT };

/* Notes where they are, before the program can change directory. */
void helper_init(void);
const char *helper_path(enum helper helper);

/* The attendant's arguments for this task. They hold until the next call. */
const char **helper_plan(const char *task);

/*
 * Runs a helper, whose path is the first argument, and waits. `output` becomes its descriptor 1.
 * Returns its exit status, or -1 if it did not run to its end.
 */
int helper_run(const char **arguments, int output);

/* Starts a helper that is nobody's child, with these descriptors; -1 closes one. */
bool helper_detach(const char **arguments, const int descriptors[MONITOR_DESCRIPTORS]);

/* Ends the process with this status, once the attendant has finished. Returns only if it cannot. */
void helper_exit(int status);
