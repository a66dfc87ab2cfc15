#include "runtime/core/absence.h"

#include "runtime/core/process.h"
#include "runtime/system/clock.h"

enum { PERIOD_IN_COSTS = 1 << 13, LEAST_PART = 16 };

uint64_t absence_period_ticks(void)
{
    return PERIOD_IN_COSTS * process.record->visit_cost_ticks;
}

static RARE long count_sleeps(void)
{
    struct rusage resources = {0};
    return SYS(getrusage, RUSAGE_THREAD, &resources) == 0 ? resources.ru_nvcsw : -1;
}

uint64_t absence_read(struct absence *last, uint64_t now)
{
    struct absence before = *last;
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    *last = (struct absence){clock_ticks(), cpu_ns, before.ticks ? before.sleeps : count_sleeps()};
    if (!before.ticks || now <= before.ticks || cpu_ns <= before.cpu_ns)
        return 0;
    uint64_t wall_ns = clock_ticks_to_ns(now - before.ticks);
    uint64_t used_ns = cpu_ns - before.cpu_ns;
    if (used_ns >= wall_ns - wall_ns / LEAST_PART)
        return 0;
    last->sleeps = count_sleeps();
    if (last->sleeps != before.sleeps || last->sleeps < 0)
        return 0;
    return (uint64_t)((unsigned __int128)(now - before.ticks) * (wall_ns - used_ns) / wall_ns);
}
