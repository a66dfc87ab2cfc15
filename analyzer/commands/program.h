/* The start and the end of a program that runs the analyzer's commands. */
#pragma once

#include "analyzer/commands/command.h"

struct command {
    const char *name;
    bool (*run)(struct invocation *invocation, GError **error);
};

/* A row of zeros ends the table. Returns the exit status. */
int program_run(const struct command *commands, char **argv);
