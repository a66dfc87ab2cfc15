#include "runtime/sampling/count_history.h"

#include "runtime/core/process.h"
#include "runtime/core/state.h"
#include "runtime/system/clock.h"

struct counts_record *count_history_create(void)
{
    struct counts_record *history = state_reserve(sizeof *history, 1);
    if (!history)
        return NULL;
    history->points[history->count++].ticks = clock_ticks();
    state_publish(history, RECORD_COUNTS);
    return history;
}

/* When the points run out, every other one goes and the later ones come half as often. */
void count_history_add(struct counts_record *history, const uint64_t counts[MAX_COUNTERS])
{
    struct count_point *latest = &history->latest;
    latest->ticks = clock_ticks();
    for (size_t index = 0; index < MAX_COUNTERS; index++)
        latest->totals[index] += counts[index];
    if (latest->ticks - history->points[history->count - 1].ticks < history->spacing_ticks)
        return;
    if (history->count == USAGE_POINTS) {
        for (size_t index = 1; index < USAGE_POINTS / 2; index++)
            history->points[index] = history->points[2 * index];
        STORE(history->count, USAGE_POINTS / 2);
        history->spacing_ticks = (latest->ticks - history->points->ticks) / (USAGE_POINTS / 2);
    }
    history->points[history->count] = *latest;
    STORE(history->count, history->count + 1);
}
