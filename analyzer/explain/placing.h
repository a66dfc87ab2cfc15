/* What a placement saves, and how to use it. */
#pragma once

#include "analyzer/explain/document.h"
#include "analyzer/explain/notes.h"
#include "analyzer/placement/placement.h"

enum launch_file { LAUNCH_RANKFILE, LAUNCH_SLURM, LAUNCH_CRAY, LAUNCH_FILES };

/* The command that takes the file at this path. */
char *launch_command(const struct placement *placement, enum launch_file kind, const char *path);

/* `typed` is the command's experiment and options, for the lines that it suggests. */
struct document *explain_placement(const struct run *run, const struct placement *placement,
                                   const char *typed);

/* For a run on several nodes, if another placement would save much. */
void note_placement(const struct run *run, struct notes *notes);
