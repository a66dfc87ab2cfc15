/*
 * The hosts of a run and their clocks. Ranks of one host share its counter, so their events keep
 * raw ticks; OTF2 clock offsets put every other host on the first one's time line.
 */
#pragma once

#include "runtime/writer/summary.h"

struct host {
    uint32_t id;
    char *name;
    char *boot_id;
    struct clock_reading first;
    struct clock_reading last;
    uint64_t end_ticks;
};

/* `hosts` holds struct host. Adds the rank's host if it is new, and widens its span. */
struct host *hosts_note(GPtrArray *hosts, const struct summary *summary);
void host_destroy(void *host);

/* What to add to a time of this host. */
int64_t host_offset(const GPtrArray *hosts, const struct host *host, uint64_t ticks);
