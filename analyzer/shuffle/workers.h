/* The analyzer's threads. A stage's unit of work is a rank; progress shows on a terminal. */
#pragma once

#include "runtime/support/loops.h"

/* Below workers_count. The main thread is worker 0. */
extern _Thread_local unsigned worker_index;

void workers_set_count(unsigned count);
unsigned workers_count(void);

/* Calls `work` once for each number from `first` to before `end`. Without a title, no progress
 * shows. */
void workers_run(const char *title, uint32_t first, uint32_t end,
                 void (*work)(uint32_t item, void *data), void *data);

/* The same for each of this process's share of the ranks. */
void workers_run_ranks(const char *title, uint32_t rank_count,
                       void (*work)(uint32_t rank, void *data), void *data);

/* For a list, or a count, that several workers add to. */
void workers_append(GArray *list, const void *element);
void workers_add(uint64_t *total, uint64_t amount);

/* For an item that takes long: this fraction of it has been done since the last call. */
void workers_note_progress(double fraction);

/* Of the stage at hand, such as "Reading events: 42%". Safe on any thread. */
char *workers_progress_text(void);
