/*
 * The work between each location's calls, by load, with what balancing would add to it. The
 * records go to rank 0 by aligned time, to be read in one order with the links.
 */
#pragma once

#include "analyzer/graph/links.h"
#include "analyzer/replay/stage.h"

/*
 * A moment orders what happens at one time. The even one is for work and calls that end then; the
 * odd one for those that take no time, and so follow these.
 */
static inline int64_t moment_at(int64_t time, bool takes_no_time)
{
    return 2 * time + takes_no_time;
}

struct work {
    uint32_t delay;         /* in moments, after the pack's time */
    uint32_t load : 31;     /* past the plan's last for the time that all scenarios save */
    uint32_t is_pooled : 1; /* balanced, it is shared out at the team's next barrier */
    float ns;
    float added_ns;
};

enum { FORM_WORK = LINK_FORM_COUNT };

struct work_pack {
    struct record_head head;
    uint32_t location;
    uint32_t count;
    struct work works[];
};

/* Returns a shuffle of packs. All processes must call this. */
struct shuffle *work_collect(const struct stage *stage);
