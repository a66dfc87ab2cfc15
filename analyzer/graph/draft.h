/*
 * A graph in the making. Reading, which sees one rank at a time, leaves the ends of messages and
 * the parts of collectives here, and the calls on windows and locks. Matching joins them into
 * edges.
 */
#pragma once

#include "analyzer/graph/graph.h"
#include "runtime/support/lookup.h"

/* A stamp orders a location's events even where they share a time. */
enum { STAMPS_PER_NS = 16 };

/*
 * One end of a message. Its rank is the receiver; the group is the channel, the order the stamp of
 * its sending or posting. `end` is there only if another call completed it.
 */
enum end_flag {
    END_WAITS = 1 << 0,        /* the call that completes it can wait for the other side */
    END_PROBE = 1 << 1,        /* it leaves the message for the next receive */
    END_UNSEEN = 1 << 2,       /* it stands for `count` that fell into a pause */
    END_HIDDEN = 1 << 3,       /* a filtered call may have used this channel too */
    END_ALONE = 1 << 4,        /* the other rank was not recorded */
    END_OPEN = 1 << 5,         /* the call that completes it is not in the trace */
    END_SYNCHRONOUS = 1 << 6,  /* the send cannot end before the receive is posted */
    END_AMONG_OTHERS = 1 << 7, /* the call that completes it holds other operations too */
};

struct message_end {
    struct record_head head;
    union {
        struct call start; /* its enter is NO_TIME if it fell into a pause */
        uint64_t count;
    };
    struct call end;
};

static inline const struct call *completing_call(const struct message_end *end)
{
    return end->head.size == sizeof *end ? &end->end : &end->start;
}

enum window_action {
    WINDOW_EPOCH,
    WINDOW_SKIPPED_EPOCHS,
    WINDOW_LOCK_SHARED,
    WINDOW_LOCK_EXCLUSIVE,
    WINDOW_UNLOCK,
    WINDOW_ACCESS, /* a transfer or a flush */
};

/* For its own rank. The kind is its action, the group its window, and the order its stamp. */
struct window_call {
    struct record_head head;
    struct call call;
    union {
        uint32_t target; /* a world rank, or ALL_PEERS */
        uint32_t group;  /* of an epoch */
    };
    uint32_t role;  /* of the call */
    uint64_t count; /* only in WINDOW_SKIPPED_EPOCHS */
};

enum lock_action { LOCK_RELEASE, LOCK_ACQUIRE };

/*
 * On a lock of OpenMP's, for its own rank. The kind is its action, the group its lock, and the
 * order its stamp. The call ends with the action.
 */
struct lock_call {
    struct record_head head;
    struct call call;
};

#define NO_REFERENCE UINT64_MAX

enum { GPU_CALLS_GROUP = 0 };

/*
 * For its own rank, by its enter. A host's call has its role as the kind, and GPU_CALLS_GROUP. A
 * kernel or a copy has the role that launches it without waiting, and its location as the group.
 */
struct gpu_item {
    struct record_head head;
    struct call call;
    uint64_t launch; /* these two may be NO_REFERENCE */
    uint64_t event;
    uint32_t stream; /* a location, or NO_ID */
};

typedef struct draft {
    struct graph *graph;   /* with its stretches, and the edges that lie within one rank */
    struct shuffle *sends; /* these two of struct message_end */
    struct shuffle *receives;
    /*
     * Of struct collective_part. First for its own rank, by communicator and stamp, to be numbered.
     */
    struct shuffle *unnumbered_parts;
    /* Then for any one rank, by communicator and number, so that all members come together. */
    struct shuffle *numbered_parts;
    struct shuffle *window_calls;
    struct shuffle *lock_calls;
    struct shuffle *gpu_items;
} Draft;

/*
 * Where the members of a collective come together. Instances in a row with about so many members in
 * all go to one rank, and the next to another: scattered, since neighbours belong to one process.
 */
static inline uint32_t meeting_rank(const struct trace *trace, uint64_t group, uint32_t size,
                                    uint64_t number)
{
    enum { MEMBERS_IN_A_ROW = 1024 };
    return mix_key(group, number / (MEMBERS_IN_A_ROW / size + 1)) % trace->rank_count;
}

/* For a graph with these of enum graph_part. */
struct draft *draft_create(const struct trace *trace, unsigned parts);
void draft_destroy(struct draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_destroy)
