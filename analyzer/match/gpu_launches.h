/* Finds the call that launched each kernel and copy. */
#pragma once

#include "analyzer/match/gpu_queues.h"

/* By their ids, where they have any. Else in their order, which is a guess unless they are as many.
 */
void gpu_launches_match(struct gpu_queues *queues);
