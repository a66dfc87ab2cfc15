/* OpenMP's locks and critical sections: each acquisition depends on the last holder's release. */
#pragma once

#include "analyzer/match/job.h"

/* For workers_run_ranks, with a struct matching_job. */
void match_thread_locks(uint32_t rank, void *data);
