/* The processor's code has so many thunks. Each calls gomp_run_task with its own number added. */
#pragma once

#define TASK_THUNKS 1024
#define THUNK_BYTES 16
