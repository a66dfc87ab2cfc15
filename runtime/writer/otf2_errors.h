/* The errors of the OTF2 library. */
#pragma once

/*
 * OTF2 reports errors to a callback, some of them nowhere else. This silences it, and keeps the
 * first message on each thread.
 */
void otf2_errors_capture(void);

/* The calling thread's first OTF2 error since the last call, or NULL. The caller frees it. */
char *otf2_error_take(void);
