/*
 * The graph's links: all that a call depended on, whether or not it made the call wait. They are
 * what a replay follows. Unlike the edges, they all go to rank 0, in the order of the aligned time
 * at which their source was entered.
 *
 * Where many calls depend on many, the sources arrive at a hub, and one link leads from the hub to
 * each call. It stands for the arrivals up to its own time.
 */
#pragma once

#include "analyzer/graph/graph.h"

enum link_kind {
    LINK_MESSAGE,
    LINK_POSTING,
    LINK_PROGRESS, /* from a partner's completing call, before which the library moved nothing */
    LINK_COLLECTIVE,
    LINK_LOCK,
    LINK_GPU,  /* to the start of a kernel or a copy, or from its end */
    LINK_TEAM, /* in a team's barrier */
    LINK_FORK, /* its call, a worker's start, depends on nothing else */
    LINK_KIND_COUNT
};

/* The kinds of the records. */
enum link_form { FORM_LINK, FORM_HUB_LINK, FORM_ARRIVAL, LINK_FORM_COUNT };

struct dependence {
    uint8_t kind;
    uint8_t hops; /* how often it crosses the network */
    bool joins_programs;
};

struct link {
    struct record_head head;
    uint32_t source; /* a location; in a hub's link, the hub's uses */
    uint32_t location;
    int64_t enter; /* these two are aligned */
    int64_t leave;
    uint32_t node;
    struct dependence dependence;
    uint64_t hub; /* only in FORM_HUB_LINK */
};

struct arrival {
    struct record_head head;
    uint32_t source;
    uint32_t uses;
    uint64_t hub;
    bool is_in_team;
};

struct hub {
    uint64_t key;
    uint32_t uses;  /* its arrivals and its links together */
    int64_t latest; /* aligned: its last arrival */
};

static inline bool graph_has_links(const struct graph *graph)
{
    return graph->parts & GRAPH_LINKS;
}

/*
 * The graph must have links, and its clocks be aligned, as is each `time` here. A source that was
 * entered after the call was left is none, and gives no link.
 */
void graph_add_link(struct graph *graph, uint32_t source, int64_t time, const struct call *call,
                    struct dependence dependence);

void graph_add_arrival(struct graph *graph, const struct hub *hub, uint32_t source, int64_t time,
                       enum link_kind kind);
void graph_add_hub_link(struct graph *graph, const struct hub *hub, const struct call *call,
                        struct dependence dependence);

/* On process 0: starts a merge of them all. */
void graph_read_links(const struct graph *graph, struct merge *merge);
