/* What the runtime and each processor's stubs.S agree on. */
#pragma once

/* Each of so many thunks calls gomp_run_task, with its own number added. */
#define TASK_THUNKS 1024
#define THUNK_BYTES 16

/* The functions that save a context, whose wrappers call jumps_note_landing. */
#define SAVER_SETJMP 0
#define SAVER_SIGSETJMP 1
#define SAVER_GETCONTEXT 2
