/* What a thread's counters have counted over time, within a fixed size. */
#pragma once

#include "runtime/format/records.h"

/* Returns NULL if there is no room for it. */
struct counts_record *count_history_create(void);

/* Safe in a signal's handler. */
void count_history_add(struct counts_record *history, const uint64_t counts[MAX_COUNTERS]);
