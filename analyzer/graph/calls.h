/*
 * A call is one visit of a location to a region: the graph's edges lead from one to another.
 * Times are on the clock of their location, unless they are said to be aligned.
 */
#pragma once

#include "analyzer/shuffle/sorting.h"

struct call {
    int64_t enter;
    int64_t leave;
    uint32_t node;
    uint32_t location;
};

enum pattern {
    PATTERN_BARRIER,
    PATTERN_NXN,
    PATTERN_BROADCAST,
    PATTERN_REDUCE,
    PATTERN_SCAN,
    PATTERN_NEIGHBOURS,
    PATTERN_CREATION, /* these three are meetings: any member may wait for all, and none has to */
    PATTERN_FILE,
    PATTERN_FENCE,
    PATTERN_FINALIZE,
    PATTERN_TEAM_BARRIER,
    PATTERN_FORK,   /* a team's start, whose root has forked it; only for the links */
    PATTERN_NONE,   /* takes a number, and nothing else */
    PATTERN_UNSEEN, /* takes `count` numbers */
};

static inline bool pattern_is_meeting(enum pattern pattern)
{
    return pattern >= PATTERN_CREATION && pattern <= PATTERN_FENCE;
}

#define FINALIZE_GROUP UINT32_MAX

/*
 * A rank's or a thread's part in a collective. The kind is its pattern, the group its communicator.
 * Meetings are numbered apart from the other collectives, in series, which the group's upper half
 * names.
 */
struct collective_part {
    struct record_head head;
    struct call call; /* that holds the end */
    int64_t begin;
    union {
        int64_t end;
        uint64_t count;
    };
    union {
        int64_t busy_ns; /* running tasks, in a team's barrier */
        uint32_t index;  /* within the communicator */
    };
    uint32_t source_count : 26;
    uint32_t is_root : 1;
    uint32_t sends : 1;
    uint32_t receives : 1;
    uint32_t is_remote : 1; /* in an inter-communicator's second group */
    uint32_t is_nonblocking : 1;
    uint32_t start_node; /* of a non-blocking one */
    uint32_t sources[];  /* indices */
};
