/* The last of reading: brings all ranks' facts together, and adds those of the run as a whole. */
#pragma once

#include "analyzer/run/run.h"

/* After the events are read: gives process 0 what the others found. All must call this. */
void whole_run_gather(struct run *run);

/* The run must have a recorded rank. */
void whole_run_conclude(struct run *run);
