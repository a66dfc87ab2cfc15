/* Brings the members of each collective together, and makes their edges. */
#pragma once

#include "analyzer/match/job.h"

/* Each is for one rank, and its data is a struct matching_job. They run in this order. */
void number_collectives(uint32_t rank, void *data);
void match_collectives(uint32_t rank, void *data);
