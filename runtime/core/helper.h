/* Running the helper program, which does all that needs libraries: names, filters and OTF2. */
#pragma once

/*
 * Runs it with these arguments (the first is left for its name) and waits. `input` and `output`
 * become its descriptors 0 and 1. Returns its exit status, or -1 if it did not run to its end.
 * The program sees no SIGCHLD and no child that it could wait for.
 */
int helper_run(const char **arguments, int input, int output);

/* Notes where the helper is, before the program can change directory. */
void helper_init(void);
const char *helper_path(void);
