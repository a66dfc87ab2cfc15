/*
 * Follows a rank's calls on each window, to find the epoch or the lock that each belongs to, and
 * hands them on to where they meet the other ranks'.
 */
#pragma once

#include "analyzer/match/job.h"

/* For workers_run_ranks, with a struct matching_job. The clocks must be aligned. */
void follow_windows(uint32_t rank, void *data);
