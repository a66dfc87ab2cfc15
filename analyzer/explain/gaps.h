/* Puts into words what reading found the record of a run to lack. */
#pragma once

#include "analyzer/explain/notes.h"
#include "analyzer/run/run.h"

/* The run need not have been read to its end. */
void explain_gaps(const struct run *run, struct notes *notes);
