/*
 * The GPUs' kernels and copies: their totals by stream, and their events. Those come late and out
 * of order, so all streams share one series of chunks, which the writer sorts.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the shelter. */
bool gpu_work_init(void);

/* Work counts if recording was not paused when it was launched. */
void gpu_work_note_launch(uint32_t launch);

/* Asks the vendor about the devices of new streams. That must not be done while it reports. */
void gpu_work_describe_streams(void);

/* How many kernels and copies have been reported. */
uint64_t gpu_work_count(void);
