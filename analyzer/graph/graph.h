/*
 * The graph of a run: each location's stretches of time, and the edges between its calls and those
 * of others, both indexed by time. Its parts are shuffles, so it keeps to the memory budget and is
 * spread over the processes. Only the parts that some pass asks for are kept.
 */
#pragma once

#include "analyzer/graph/clocks.h"
#include "analyzer/graph/edges.h"
#include "analyzer/graph/stretches.h"
#include "analyzer/run/tallies.h"

enum graph_part {
    GRAPH_STRETCHES = 1 << 0,
    GRAPH_WAITS = 1 << 1,            /* the edges that may be waits; the next three include them */
    GRAPH_MESSAGES = 1 << 2,         /* an EDGE_MESSAGE for every message */
    GRAPH_POSTINGS = 1 << 3,         /* an EDGE_POSTING for every message */
    GRAPH_MEMBERSHIPS = 1 << 4,      /* an EDGE_MEMBERSHIP for every member of every collective */
    GRAPH_SYNCHRONISATIONS = 1 << 5, /* of whole groups: MPI_Init, barriers, N-to-N and teams */
    GRAPH_LINKS = 1 << 6,            /* see links.h; they include the next */
    GRAPH_VISITS = 1 << 7,           /* the stretches tell where visits end */
    GRAPH_EDGES = GRAPH_WAITS | GRAPH_MESSAGES | GRAPH_POSTINGS | GRAPH_MEMBERSHIPS,
};

typedef struct graph {
    const struct trace *trace;
    unsigned parts;
    unsigned consumed_parts; /* these are freed as they are read, and so can be read only once */
    struct shuffle *stretches;
    struct shuffle *edges;
    struct shuffle *synchronisations;
    struct shuffle *links;
    struct shuffle *gpu_shares; /* with the synchronisations */
    GArray *gpu_ties;           /* of this process */
    int64_t *gpu_lags;          /* by rank, for those of this process: see graph_lag */
    struct clocks *clocks;
    uint64_t tallies[TALLY_COUNT]; /* of all processes, on process 0 */
} Graph;

struct graph *graph_create(const struct trace *trace, unsigned parts);
void graph_destroy(struct graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_destroy)

/* These two build it. The caller fills in the edge, which stands with the call. */
static inline void *graph_add_edge(struct graph *graph, const struct call *call,
                                   enum edge_kind kind, size_t size)
{
    uint32_t rank = trace_location(graph->trace, call->location)->rank;
    return shuffle_add(graph->edges, size,
                       (struct record_head){rank, 0, kind, call->location, call->enter});
}

void graph_add_synchronisation(struct graph *graph, const struct call *call, uint32_t group);

/* After the last record is added. All processes must call this. */
void graph_finish(struct graph *graph);

/* Each starts a merge of one rank's records, by location and time. The graph must have the part. */
void graph_read_stretches(const struct graph *graph, uint32_t rank, struct merge *merge);
void graph_read_edges(const struct graph *graph, uint32_t rank, struct merge *merge);
void graph_read_synchronisations(const struct graph *graph, uint32_t rank, struct merge *merge);

/*
 * Moves such a merge on to a location at an aligned time, by its index: to the first call that is
 * entered then, or the stretches around it. A few records just before that time may still follow.
 */
static inline void graph_seek(const struct graph *graph, struct merge *merge, uint32_t location,
                              int64_t time)
{
    merge_seek(merge, location, clocks_unaligned(graph->clocks, location, time));
}

/* A GPU's clock may be a little ahead. The links, and a replay, add this to a location's times. */
static inline int64_t graph_lag(const struct graph *graph, uint32_t location)
{
    const struct location *own = trace_location(graph->trace, location);
    return own->is_stream ? graph->gpu_lags[own->rank] : 0;
}

/* These two are aligned. */
static inline int64_t graph_enter(const struct graph *graph, const struct call *call)
{
    return clocks_aligned(graph->clocks, call->location, call->enter);
}

static inline int64_t graph_leave(const struct graph *graph, const struct call *call)
{
    return clocks_aligned(graph->clocks, call->location, call->leave);
}
