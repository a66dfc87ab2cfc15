/* The attendant's two tasks. A `plan` is its arguments; see board.h. */
#pragma once

#include "runtime/attendant/board.h"

/* Notes the rank's vitals, and opens and closes its window, until the rank ends. */
void watch_rank(char *const *plan);

/* Has the rank's part of the experiment written, unless that is done. Speaks if it fails. */
void finish_rank_part(char *const *plan);

/* `identity` is a descriptor that holds the rank's lock. Returns false, with a reason or "". */
bool run_writer(char *const *plan, int identity, char *reason, int capacity);
