/* The words for kernels that are waited for, and for GPUs that are wasted. */
#pragma once

#include "analyzer/explain/telling.h"

/* For an uneven kernel or copy: follows the wait from its host on to MPI. */
void tell_gpu_waiters(const struct telling *telling, struct finding *finding);

/* Says where the work is launched, if it is a GPU's and that is known. */
void tell_launch(const struct telling *telling, struct finding *finding, const struct node *work);

void tell_idle_gpu(struct telling *telling);
void tell_copies(struct telling *telling);
void tell_launches(struct telling *telling);
void tell_crowded_gpu(struct telling *telling);
