/* The process's memory, CPU time and context switches over time. */
#pragma once

void usage_init(void);

/* Adds the cores that the calling thread may run on. */
void usage_note_cores(void);

void usage_note(void);
