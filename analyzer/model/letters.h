/*
 * The letters that pass between the stages. Times are on the clock of the location that they are
 * from, until a stage says that it has aligned them.
 */
#pragma once

#include "analyzer/engine/inbox.h"
#include "analyzer/model/analysis.h"

struct call {
    int64_t enter;
    int64_t leave;
    uint32_t node;
    uint32_t location;
};

/* A stamp orders a location's events even where they share a time. */
enum { STAMPS_PER_NS = 16 };

/*
 * One side of a message. To the receiver; the group is the channel, the order the stamp of its
 * sending or posting. `end` is there only if another call completed it.
 */
enum half_flag {
    HALF_WAITS = 1 << 0,  /* the call that completes it can wait for the other side */
    HALF_PROBE = 1 << 1,  /* it leaves the message for the next receive */
    HALF_UNSEEN = 1 << 2, /* it stands for `count` that fell into a pause */
    HALF_HIDDEN = 1 << 3, /* a filtered call may have used this channel too */
    HALF_ALONE = 1 << 4,  /* the other rank was not recorded */
};

struct half_letter {
    struct letter letter;
    union {
        struct call start; /* its enter is NO_TIME if it fell into a pause */
        uint64_t count;
    };
    struct call end;
};

static inline const struct call *half_end(const struct half_letter *half)
{
    return half->letter.size == sizeof *half ? &half->end : &half->start;
}

/*
 * A rank's or a thread's part in a collective. First to itself, by communicator and time, to be
 * numbered; then to any one rank, by communicator and number.
 */
enum pattern {
    PATTERN_BARRIER,
    PATTERN_NXN,
    PATTERN_BROADCAST,
    PATTERN_REDUCE,
    PATTERN_SCAN,
    PATTERN_NEIGHBOURS,
    PATTERN_FINALIZE,
    PATTERN_TEAM_BARRIER,
    PATTERN_NONE,   /* takes a number, and nothing else */
    PATTERN_UNSEEN, /* takes `count` numbers */
};

#define FINALIZE_GROUP UINT32_MAX

struct member_letter {
    struct letter letter;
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

/*
 * A wait that a call may have had. To the waiter; the group is its location, the order the call's
 * enter, the kind a metric. The letter of a receive that did not wait ends after `sent`, that
 * of a region within the call after `ns`, and that of a completion after `is_collective`.
 */
enum { WAIT_KIND_RECEIPT = METRIC_COUNT, WAIT_KIND_FORK, WAIT_KIND_INTERRUPTION };

struct wait_letter {
    struct letter letter;
    union {
        int64_t sent; /* aligned: the cause's time */
        int64_t end;  /* of a completion, or of a region within the call */
    };
    int64_t ns;
    uint32_t node;
    uint32_t is_collective; /* all members synchronise, not just these two */
    int64_t leave;
    int64_t until; /* where the critical path leaves this location; NO_TIME if it does not */
    struct call cause;
};

/* A call at which a location synchronised. To that location, by the call's enter. */
enum sync_kind { SYNC_GROUP, SYNC_CAUSER, SYNC_WAITER };

#define EVERYONE UINT32_MAX

struct sync_letter {
    struct letter letter;
    int64_t leave;
    uint32_t node;
    uint32_t peer;    /* a location; for SYNC_GROUP, which ends here, a communicator or EVERYONE */
    int64_t wait_end; /* aligned */
    uint32_t serial;  /* counts the waiter's waits */
    uint8_t metric;
    bool has_cost;
    bool is_collective;
    int64_t ns; /* these two for SYNC_WAITER only */
    int64_t until;
};

/* One side's interval before a wait. To rank 0; the order is the wait's end, negated. */
enum side_kind { SIDE_WAITER, SIDE_CAUSER };

struct side_letter {
    struct letter letter;
    uint32_t waiter;
    uint32_t serial;
    int64_t time;       /* where the critical path leaves the waiter, or reaches the causer */
    int64_t waited_ns;  /* the wait itself, or the causer's own waits in the interval */
    int64_t last_leave; /* aligned: of the previous synchronisation; NO_TIME if there was none */
    uint32_t last_node;
    uint32_t node;         /* of the waiting call; for the causer, its location */
    uint32_t first_serial; /* of the causer's own waits */
    uint32_t end_serial;
    uint32_t count : 23;
    uint32_t metric : 8;
    uint32_t has_cost : 1;
    struct share {
        uint32_t node;
        float ns;
    } shares[];
};

/* A stretch of the critical path. To its location, by start. */
struct stretch_letter {
    struct letter letter;
    int64_t end;
};

struct post_office {
    struct mail *steps; /* NULL if nothing needs them */
    struct mail *sends;
    struct mail *receives;
    struct mail *own_collectives;
    struct mail *collectives;
    struct mail *waits;
    struct mail *syncs; /* NULL along with `steps` */
    struct mail *sides;
    struct mail *stretches;
};
