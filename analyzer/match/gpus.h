/* The edges of a rank's GPUs: from launches, between streams, and to the calls that wait. */
#pragma once

#include "analyzer/match/job.h"

/* `data` is the job. */
void match_gpus(uint32_t rank, void *data);
