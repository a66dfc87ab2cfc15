#include "runtime/attendant/energy_tally.h"

#include <string.h>

#include "runtime/system/sys.h"

/* A value may be older than its reading by so many of the counter's updates. */
enum { LATE_UPDATES = 10 };

/* When the points run out, every other one goes and the later ones come half as often. */
static void add_point(struct energy_tally *tally, struct energy_point point)
{
    struct energy_record *record = tally->record;
    record->readings[!record->latest] = point;
    STORE(record->latest, !record->latest);
    if (record->count &&
        point.ticks - record->points[record->count - 1].ticks < tally->spacing_ticks)
        return;
    if (record->count == ENERGY_POINTS) {
        for (size_t index = 1; index < ENERGY_POINTS / 2; index++)
            record->points[index] = record->points[2 * index];
        STORE(record->count, ENERGY_POINTS / 2);
        tally->spacing_ticks = (point.ticks - record->points[0].ticks) / (ENERGY_POINTS / 2);
    }
    record->points[record->count] = point;
    STORE(record->count, record->count + 1);
}

/* Returns the fault that keeps the interval from being counted, or 0. */
static uint32_t sum_steps(const struct energy_tally *tally, const uint64_t *values, uint64_t ns,
                          uint64_t *sum)
{
    uint64_t most = (ns + LATE_UPDATES * tally->record->update_ns) / 1000 * tally->most_watts;
    for (uint32_t dial = 0; dial < tally->record->devices; dial++) {
        uint64_t range = tally->ranges[dial];
        uint64_t before = tally->values[dial];
        if (range && most >= range)
            return ENERGY_MAY_HAVE_WRAPPED;
        bool has_fallen = values[dial] < before;
        uint64_t step = values[dial] - before + (has_fallen ? range : 0);
        if ((has_fallen && before > range) || step > most)
            return ENERGY_RESET;
        *sum += step;
    }
    return 0;
}

static bool any_stands_still(const struct energy_tally *tally, const uint64_t *values)
{
    for (uint32_t dial = 0; dial < tally->record->devices; dial++)
        if (values[dial] == tally->values[dial])
            return true;
    return false;
}

void energy_tally_add(struct energy_tally *tally, const uint64_t *microjoules,
                      struct clock_reading now)
{
    struct energy_record *record = tally->record;
    size_t bytes = record->devices * sizeof *microjoules;
    struct energy_point point = record->readings[record->latest];
    if (record->count) {
        /* A counter that stands still is late, or dead. Its next step is for all of that time. */
        if (any_stands_still(tally, microjoules) || now.ticks <= tally->since.ticks)
            return;
        uint64_t sum = 0;
        uint32_t fault =
            sum_steps(tally, microjoules, now.steady_ns - tally->since.steady_ns, &sum);
        record->faults |= fault;
        point.counted_ticks += fault ? 0 : now.ticks - tally->since.ticks;
        point.microjoules += fault ? 0 : sum;
    }
    point.ticks = now.ticks;
    memcpy(tally->values, microjoules, bytes);
    tally->since = now;
    add_point(tally, point);
}
