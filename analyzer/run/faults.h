/* A fault of the machine: time that ranks lost for a reason outside the program's code. */
#pragma once

#include "analyzer/run/run.h"

enum fault_kind { FAULT_STARVED, FAULT_SLOW, FAULT_COUNT };

/* The kinds of the findings that tell of them. */
#define STARVED_KIND "starved"
#define SLOW_NODE_KIND "slow node"
#define SLOW_CORE_KIND "slow core"

enum shortage_reason {
    SHORTAGE_TOO_MANY_THREADS, /* the job has more threads on the node than that has cores */
    SHORTAGE_PINNING,          /* it has cores enough, but binds too many threads to some */
    SHORTAGE_OWN_THREADS,      /* the ranks' other threads, such as a library's, took the cores */
    SHORTAGE_OTHER_PROGRAMS,   /* none of those */
};

/* Why the rank that lost most had no core. Threads are main threads and OpenMP's. */
struct core_shortage {
    enum shortage_reason reason;
    double ready_seconds; /* of its thread that lost most, its waits included */
    double span_seconds;  /* out of these */
    bool is_standstill;   /* known only from the time for which no rank at all had a core */
    bool has_teams;       /* this and the next two are of its node */
    uint32_t node_threads;
    uint32_t node_cores;
    uint32_t sharing_threads; /* may use no other cores than that thread's */
    GArray *sharing_ranks;    /* of uint32_t: theirs */
    double busy_cores;        /* how many those ranks kept busy, on average */
    double helpers_cores;     /* of those, with their other threads */
};

enum { MOST_SLOW_NAMED = 3 };

/* How the rank that lost most differs from the usual one. */
struct slowdown {
    double ratio;
    double least_ratio; /* these two: over the functions that were compared */
    double most_ratio;
    double loop_ratio;       /* of a fixed loop on its core; 0 if that is not known */
    uint32_t function_count; /* 0 if only that loop tells */
    const struct region *functions[MOST_SLOW_NAMED]; /* the longest of them; the rest is NULL */
    /*
     * All of the node's several ranks are slow, and others are not. Otherwise a larger share of the
     * domain, which lengthens every function alike, is as likely a cause as the machine.
     */
    bool is_whole_node;
};

/* Whether the core itself was seen to be slow. */
static inline bool slowdown_is_proven(const struct slowdown *slowdown)
{
    return slowdown->loop_ratio >= 1.1;
}

struct machine_fault {
    /*
     * By rank: the share of its time that is no waiting which it lost to this; NULL if there is no
     * such fault. A profile shows no waits, so there it is a share of all the time.
     */
    double *lost_shares;
    double lost_seconds; /* on the rank that lost most */

    /*
     * For FAULT_SLOW, even if there is none. By rank: the most of its work's time that the speed of
     * its core may account for. NULL if the speeds are not known.
     */
    double *core_shares;
    double *thread_shares; /* the same for its slowest thread, against its team */

    uint32_t rank; /* that one, with its thread, its host and that thread's cores */
    uint32_t thread;
    uint32_t host;
    const struct core_set *cores;
    GArray *ranks;                 /* of uint32_t: all that lost a notable share */
    uint32_t host_count;           /* of those */
    struct core_shortage shortage; /* for FAULT_STARVED */
    struct slowdown slowdown;      /* for FAULT_SLOW */
};
