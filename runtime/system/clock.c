#include "runtime/system/clock.h"

#include <string.h>

#include "runtime/system/sys.h"

bool clock_is_counter;
static struct clock_reading first;

static bool counter_is_invariant(void)
{
    /* The kernel keeps the counter as its clock only if it agrees across processors. */
    char source[32];
    sys_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                  sizeof source);
    if (strcmp(source, ARCH_COUNTER_NAME "\n") == 0)
        return true;
    char available[128];
    sys_read_text("/sys/devices/system/clocksource/clocksource0/available_clocksource", available,
                  sizeof available);
    return strstr(available, ARCH_COUNTER_NAME) && arch_counter_is_steady();
}

void clock_init(void)
{
    clock_is_counter = counter_is_invariant();
    first = clock_read_all();
}

uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

struct clock_reading clock_read_all(void)
{
    /* Of a few tries, the quickest was not interrupted. */
    struct clock_reading best = {0};
    uint64_t best_spread = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        uint64_t before = clock_ticks();
        uint64_t steady_ns = clock_ns(CLOCK_MONOTONIC_RAW);
        uint64_t wall_ns = clock_ns(CLOCK_REALTIME);
        uint64_t spread = clock_ticks() - before;
        if (spread < best_spread) {
            best_spread = spread;
            uint64_t ticks = clock_is_counter ? before + spread / 2 : steady_ns;
            best = (struct clock_reading){ticks, steady_ns, wall_ns};
        }
    }
    return best;
}

uint64_t clock_ticks_to_ns(uint64_t ticks)
{
    uint64_t elapsed_ns = clock_ns(CLOCK_MONOTONIC_RAW) - first.steady_ns;
    uint64_t elapsed_ticks = clock_ticks() - first.ticks;
    return (uint64_t)((unsigned __int128)ticks * elapsed_ns / (elapsed_ticks | 1));
}
