/* Finds the files of a trace that have changed since they were written. */
#pragma once

#include "analyzer/run/run.h"

/* Keeps the first damaged file of a rank. */
void damage_mark(struct rank_facts *facts, enum damage damage, uint64_t location,
                 const char *extension);

/*
 * Checks all the files of a rank. Its threads share requests, channels and call paths, so if this
 * returns false, none of them can be read. A file that has only lost its end passes.
 */
bool damage_check_rank(const struct trace *trace, struct rank_facts *facts);

/* Once all ranks are read: adds their damaged files to the run's gaps. */
void damage_list(struct run *run);
