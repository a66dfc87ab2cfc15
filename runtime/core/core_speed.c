#include "runtime/core/core_speed.h"

#include "runtime/core/absence.h"
#include "runtime/system/clock.h"

enum {
    PERIODS_PER_LOOP = 16,
    PERIODS_AFTER_A_JUMP = 1024,
    LEAST_LOOPS_BETWEEN = 400,
    TRIES = 2,
    ROUNDS = 256,
    WORDS = 16
};

/* Independent loads, which keep the core as busy as it can be. */
static uint64_t time_loop(void)
{
    static const volatile uint64_t words[WORDS];
    uint64_t start = clock_ticks();
    for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 16
        for (int word = 0; word < WORDS; word++)
            (void)words[word];
    return clock_ticks() - start;
}

void core_speed_note(struct schedule_record *record, struct speed_watch *watch, uint64_t now)
{
    uint64_t since =
        watch->last_ticks > record->since.ticks ? watch->last_ticks : record->since.ticks;
    if (now < since + PERIODS_PER_LOOP * absence_period_ticks() || now < watch->resting_until)
        return;
    /* Under a debugger the loop takes long, and a signal's handler may never return to it. */
    *watch = (struct speed_watch){now, now + PERIODS_AFTER_A_JUMP * absence_period_ticks()};
    uint64_t fewest = UINT64_MAX;
    for (int try = 0; try < TRIES; try++) {
        uint64_t ticks = time_loop();
        fewest = ticks < fewest ? ticks : fewest;
    }
    watch->resting_until = now + LEAST_LOOPS_BETWEEN * fewest;
    if (!fewest)
        return;
    record->speed.readings++;
    record->speed.ticks += now - since;
    record->speed.loops += (now - since) / fewest;
}
