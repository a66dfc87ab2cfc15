#include "runtime/io/absence.h"

#include "runtime/core/process.h"
#include "runtime/system/clock.h"

enum { PERIOD_IN_COSTS = 1 << 13 };

uint64_t absence_ticks(struct absence *last, uint64_t start_ticks, uint64_t now)
{
    uint64_t period = PERIOD_IN_COSTS * process.record->visit_cost_ticks;
    if (now < last->ticks + period)
        return 0;
    struct rusage resources = {0};
    SYS(getrusage, RUSAGE_THREAD, &resources);
    struct absence before = *last;
    *last = (struct absence){now, clock_ns(CLOCK_MONOTONIC_RAW), clock_ns(CLOCK_THREAD_CPUTIME_ID),
                             resources.ru_nvcsw};
    uint64_t wall_ns = last->wall_ns - before.wall_ns;
    uint64_t cpu_ns = last->cpu_ns - before.cpu_ns;
    if (now - start_ticks < period || start_ticks > before.ticks + 2 * period ||
        last->sleeps != before.sleeps || cpu_ns >= wall_ns)
        return 0;
    return (uint64_t)((unsigned __int128)(now - before.ticks) * (wall_ns - cpu_ns) / wall_ns);
}
