/* Gives each region the shortest name that no other function of the run has. */
#pragma once

#include "analyzer/run/run.h"
#include "analyzer/run/source_files.h"

/* Once both call trees are whole. All processes must call it, and get the names of process 0. */
void run_name_regions(struct run *run, struct source_search *sources);

/* The same within one process, for an array of struct calltree whose first is that of the calls. */
void name_regions(const GPtrArray *trees, struct source_search *sources);
