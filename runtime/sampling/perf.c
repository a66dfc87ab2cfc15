#include "runtime/sampling/perf.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"

enum { MOST_DESCRIPTORS = 1024 };

static struct counters chosen;

int perf_open(uint32_t type, uint64_t config, uint64_t period)
{
    struct perf_event_attr attributes = {
        .type = type,
        .size = sizeof attributes,
        .config = config,
        .sample_period = period,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    return (int)SYS(perf_event_open, &attributes, 0, -1, -1, (long)PERF_FLAG_FD_CLOEXEC);
}

void counters_choose(const struct counters *wanted)
{
    char missing[256] = "";
    size_t length = 0;
    for (size_t index = 0; index < wanted->count; index++) {
        const struct counter *counter = wanted->items[index];
        int event = perf_open(counter->type, counter->config, 0);
        sys_close(event);
        if (event < 0) {
            length += snprintf(missing + length, sizeof missing - length, "%s%s",
                               length ? ", " : "", counter->name);
        } else {
            chosen.items[chosen.count++] = counter;
            state_add_text(TEXT_COUNTER, counter->name);
        }
    }
    if (!length)
        return;
    char text[384];
    snprintf(text, sizeof text,
             "This machine has no counter for %s, or does not allow it; the run goes on without",
             missing);
    notice_shared(text);
    state_add_text(TEXT_NOTICE, text);
}

/* The low numbers are the program's: it may count on getting them. */
static int move_up(int descriptor)
{
    uint64_t limit = sys_limit(RLIMIT_NOFILE);
    long lowest = (limit < MOST_DESCRIPTORS ? limit : MOST_DESCRIPTORS) * 3 / 4;
    int moved = (int)SYS(fcntl, descriptor, F_DUPFD_CLOEXEC, lowest);
    sys_close(descriptor);
    return moved;
}

void counters_open(struct counter_group *group)
{
    *group = (struct counter_group){.count = chosen.count};
    for (size_t index = 0; index < chosen.count; index++) {
        group->descriptors[index] =
            move_up(perf_open(chosen.items[index]->type, chosen.items[index]->config, 0));
        SYS(ioctl, group->descriptors[index], PERF_EVENT_IOC_ID, &group->ids[index]);
    }
}

/* The program may have closed the descriptor, and opened something else under its number. */
static bool is_still_ours(const struct counter_group *group, size_t index)
{
    uint64_t id = 0;
    return SYS(ioctl, group->descriptors[index], PERF_EVENT_IOC_ID, &id) == 0 &&
           id == group->ids[index];
}

void counters_close(struct counter_group *group)
{
    for (size_t index = 0; index < group->count; index++)
        if (is_still_ours(group, index))
            sys_close(group->descriptors[index]);
    group->count = 0;
}

void counters_take(struct counter_group *group, uint64_t counts[MAX_COUNTERS])
{
    for (size_t index = 0; index < group->count; index++) {
        struct {
            uint64_t count;
            uint64_t enabled_ns;
            uint64_t running_ns;
        } reading = {0};
        if (!is_still_ours(group, index) ||
            SYS(read, group->descriptors[index], &reading, sizeof reading) != sizeof reading ||
            !reading.running_ns)
            continue;
        /* Counters take turns if there are too few. */
        uint64_t total =
            (uint64_t)((unsigned __int128)reading.count * reading.enabled_ns / reading.running_ns);
        counts[index] = total > group->taken[index] ? total - group->taken[index] : 0;
        group->taken[index] += counts[index];
    }
}
