/* CUPTI's activity records: the buffers that it fills, and the kernels and copies in them. */
#pragma once

#include <stdbool.h>

/* Returns CUPTI's error, or 0. */
int cupti_records_start(void);
void cupti_records_stop(void);

void cupti_records_drain(bool is_last);
