/*
 * The graph's edges. An edge leads from a source, a call that had to be entered, to the call that
 * could not end before then. It stands with that second call: the record's group is its location,
 * and the order its enter. So all that one call depended on comes together, and calls come by time.
 */
#pragma once

#include "analyzer/graph/calls.h"

enum edge_kind {
    /* These are a struct edge. */
    EDGE_MESSAGE,    /* from the call that starts a send, to a probe or the receive's end */
    EDGE_POSTING,    /* from the call that posts a receive, to the one that completes the send */
    EDGE_COLLECTIVE, /* from the member that was waited for; EDGE_MEMBERSHIP has all the others */
    EDGE_ACCESS,     /* from a call that opens or closes an epoch, or lets go of a lock */
    EDGE_GPU,        /* to a stream's idle time, or from the end of its work */
    EDGE_PROGRESS,   /* from a partner's completing call; its wait follows the call's other one */
    EDGE_FORK,       /* from a team's first thread, to a worker's start */
    /* These have structs of their own. */
    EDGE_MEMBERSHIP,
    EDGE_RECEIPT,
    EDGE_COMPLETION, /* these two are a struct inner_span */
    EDGE_INTERRUPTION,
};

struct edge {
    struct record_head head;
    int64_t ready;   /* aligned: when the source had done its part */
    int64_t wait_ns; /* from edge_wait_start; other edges and interruptions may overlap it */
    uint32_t node;
    uint8_t metric; /* of the wait; METRIC_COUNT for a fork or an idle stream: charged to none */
    bool is_wait;   /* else the source came in time, or the call is one that does not wait */
    bool is_probe;
    bool synchronises_all; /* all members, not just these two */
    int64_t leave;
    int64_t until; /* where the critical path leaves this location; NO_TIME if it does not */
    struct call source;
};

/* What an EDGE_MESSAGE is with GRAPH_MESSAGES, and an EDGE_POSTING with GRAPH_POSTINGS. */
struct message_edge {
    struct edge edge;
    uint64_t channel; /* these two are the same in both edges of a message */
    int64_t stamp;
};

/* Without GRAPH_MESSAGES, all that is kept of an EDGE_MESSAGE that is no wait. */
struct receipt {
    struct record_head head;
    int64_t ready;
};

/*
 * The edges of a collective would be as many as its members squared. So each member has one record,
 * and who depends on whom follows from the pattern. Members share their part's group and order.
 */
struct membership {
    struct record_head head;
    uint64_t member_count;
    struct collective_part part;
};

/*
 * Time in a call that is no waiting: a collective's completion, or an interruption, in which the
 * call ran a callback or Waitline's own work.
 */
struct inner_span {
    struct record_head head;
    int64_t end;
    int64_t ns;
    uint32_t node; /* these two for a completion */
    uint32_t metric;
};

static inline int64_t edge_wait_start(const struct edge *edge)
{
    return edge->head.kind == EDGE_PROGRESS ? edge->until - edge->wait_ns : edge->head.order;
}

/* NULL if the record is of one of the other kinds. */
static inline const struct edge *edge_of(const struct record_head *record)
{
    return record->kind <= EDGE_FORK ? (const struct edge *)record : NULL;
}

/*
 * A call at which a location synchronised. The group is the location, the order the call's enter.
 */
struct synchronisation {
    struct record_head head;
    int64_t leave;
    uint32_t node;
    uint32_t peer; /* for SYNC_GROUP, a communicator or EVERYONE; else a location */
};

/* The graph has only the first and the last. Who really waited for whom is the result of a pass. */
enum sync_kind { SYNC_GROUP, SYNC_CAUSER, SYNC_WAITER, SYNC_GPU_SHARE };

/* The part of a call's wait for a GPU that one kernel or copy, the node, took. */
struct gpu_share {
    struct synchronisation sync;
    int64_t ns;
};

/* All that ties a rank's kernel or copy to one of its call paths, within the window. */
struct gpu_tie {
    uint32_t rank;
    uint32_t thread; /* the stream */
    uint32_t work;   /* these two are nodes */
    uint32_t call;
    uint64_t launches;
    int64_t waited_ns;
};

#define EVERYONE UINT32_MAX
