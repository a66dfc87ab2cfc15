/* The time, memory and CPU time of a rank: noted by its monitor, and at the end by itself. */
#pragma once

#include "runtime/attendant/board.h"

enum { STATUS_BYTES = 4096 };

/* `status` is the text of that file in /proc, of any thread that lives. */
void vitals_note(struct board *board, struct process_record *process, const char *status,
                 uint64_t preemptions);

/* The number after a label such as "VmRSS:" in the text of a file in /proc, or 0. */
uint64_t status_number(const char *status, const char *label);
