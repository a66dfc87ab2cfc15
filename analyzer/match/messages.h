/* Pairs sends with receives, first in, first out on each channel, and makes their edges. */
#pragma once

#include "analyzer/match/job.h"

/* For the messages to one rank. The data is a struct matching_job. */
void match_messages(uint32_t rank, void *data);
