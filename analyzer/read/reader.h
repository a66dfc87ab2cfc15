/* The state of reading one rank's events, which the files that handle them share. */
#pragma once

#include <otf2/otf2.h>

#include "analyzer/graph/draft.h"
#include "analyzer/read/sharing.h"
#include "analyzer/read/summaries.h"
#include "runtime/format/events.h"
#include "runtime/support/lookup.h"

/* A call path's totals on the location at hand. */
struct cell {
    const struct node *node;
    uint32_t id;
    int64_t ns;
    struct divisions *divisions; /* NULL unless samples share its stretches out */
    uint64_t visits;
    uint64_t sent;
    uint64_t received;
    uint64_t put;
    uint64_t got;
    uint64_t copied;
    uint64_t buffer_bytes; /* these two: what Waitline would need, beside enters and leaves */
    uint64_t otf2_bytes;
};

struct frame {
    struct cell *cell;   /* takes the time */
    struct cell *parent; /* of the regions that are entered next; differs at a worker's start */
    const struct region *region; /* NULL at the bottom and at a worker's start */
    int64_t enter;
    int64_t children_ns;
    int64_t last_stamp; /* before its first child */
    int64_t collective_begin;
    size_t first_pending; /* the MPI events before this one belong to the calls around it */
    uint64_t position;    /* of its enter, among the events */
    uint32_t index;       /* of its region, in the trace */
    bool is_inferred;     /* another tool saw it on the stack, and has no enter for it */
    bool is_silent;       /* no event lies between that and its leave */
    bool is_merged;       /* stands for a run of polls */
};

static inline bool frame_is_mpi(const struct frame *frame)
{
    return frame->region && frame->region->type == TYPE_MPI;
}

struct team_visit {
    uint32_t id;
    const struct comm *comm;
    uint64_t instance;
    uint32_t barriers;
    size_t depth; /* of the frames when it began */
};

/* An MPI event, with the call that it belongs to. */
struct operation {
    struct event event; /* with a world rank for a message's peer */
    uint64_t request;
    int64_t stamp;
    int64_t begin;
    int64_t time;
    struct call call;
    unsigned traits;      /* of the call's region */
    uint8_t role;         /* likewise */
    bool is_among_others; /* in its call */
    bool is_seen;         /* false if it fell into a pause */
    bool waits;
};

struct reader {
    const struct trace *trace;
    struct run *run;
    struct draft *draft;               /* NULL if only the profile is wanted */
    const struct summaries *summaries; /* may be NULL */
    bool counts;                       /* visits and bytes, which the summaries have not given */
    uint32_t rank;
    struct rank_facts facts;
    struct summary *summary;       /* NULL unless filters hid messages */
    const struct sharing *sharing; /* may be NULL */
    GArray *pending;               /* of struct operation */
    struct lookup comms;
    struct lookup requests;
    struct lookup neighbours;  /* by communicator: the indices of its sources */
    struct lookup open_epochs; /* by window: how many of access, locks included */
    struct lookup peers;       /* of struct traffic */
    uint64_t message_sizes[SIZE_CLASSES];
    struct lookup forks; /* the nodes at which each team was started, in order */

    uint64_t omitted[OMISSION_COUNT]; /* these four are for other tools' traces */
    uint64_t samples;
    struct counting *counting;
    struct file_reading *files;
    struct gpu_reading *gpu; /* NULL until the rank has a call for a GPU */
    unsigned open_works;     /* these two on a stream; this with the work within other work */
    uint64_t launch;

    uint32_t location;
    uint64_t last_ticks;
    int64_t now;
    int64_t first_time;
    int64_t resumed_time;
    int64_t off_since;
    int64_t off_ns;
    int64_t parallel_since; /* these two count recorded time only */
    int64_t parallel_until;
    int open_sessions; /* MPI_Init counts as one */
    bool has_finalized;
    struct frame *frames;
    struct frame *top;
    size_t frame_capacity;
    struct lookup children;
    struct lookup cells; /* by node */
    struct lookup team_counts;
    GArray *teams;
    int64_t last_stamp;
    int64_t last_access_stamp; /* of the events on windows and locks */
    struct call spanning_io;   /* the last I/O region that stood for the whole of its MPI call */
    size_t pending_count;      /* of MPI events in the open calls */
    struct stretch_writer stretches;
    bool marks_visits;
};

/* When the rank's process began. Its main thread is read first. */
static inline int64_t reader_start(const struct reader *reader)
{
    return reader->facts.first_time == NO_TIME ? reader->first_time : reader->facts.first_time;
}

static inline bool reader_is_in_window(const struct reader *reader)
{
    return span_has(reader->facts.window, reader->now);
}

/* Less than this before the trace's start is the rounding of clock offsets. */
enum { EARLY_NS = 1000 };

/* Charges the time up to this event to the open region. Returns false if time runs backwards. */
static inline bool reader_advance(struct reader *reader, uint64_t ticks)
{
    if (G_UNLIKELY(ticks <= reader->last_ticks) && reader->first_time != NO_TIME)
        return ticks == reader->last_ticks || !reader->trace->is_ours;
    reader->last_ticks = ticks;
    double ns = (double)(int64_t)(ticks - reader->trace->origin_ticks) * reader->trace->ns_per_tick;
    if (G_UNLIKELY(ns > 1e17))
        return false;
    if (G_UNLIKELY(ns < -EARLY_NS))
        reader->omitted[OMISSION_EARLY]++;
    int64_t now = ns > 0 ? (int64_t)(ns + 0.5) : 0;
    struct cell *cell = reader->top->cell;
    bool is_first = reader->first_time == NO_TIME;
    if (G_UNLIKELY(is_first))
        reader->first_time = now;
    else
        cell->ns += now - reader->now;
    if (G_UNLIKELY(cell->divisions) && !is_first && reader->off_since == NO_TIME)
        divisions_write(cell->divisions, &reader->stretches, now - reader->now,
                        now - reader_start(reader), reader->marks_visits);
    else if (reader->stretches.shuffle && now > reader->now)
        stretches_write(&reader->stretches, cell->id, now - reader->now);
    reader->now = now;
    return true;
}

#define OUTCOME(is_sound) ((is_sound) ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT)

/* The parameters that every OTF2 event callback starts with. */
#define EVENT_PARAMETERS                                                            \
    OTF2_LocationRef location, OTF2_TimeStamp ticks, uint64_t position, void *data, \
        OTF2_AttributeList *attributes

/* The call that a frame stands for, as it is left now. */
static inline struct call reader_call(const struct reader *reader, const struct frame *frame)
{
    return (struct call){frame->enter, reader->now, frame->cell->id, reader->location};
}

/* Counts what Waitline would need to record the event, unless the summaries have told that. */
static inline void reader_count_size(const struct reader *reader, const struct event *event)
{
    if (reader->summaries)
        return;
    reader->top->cell->buffer_bytes += event_buffer_bytes(event->kind);
    reader->top->cell->otf2_bytes += event_otf2_bytes(event);
}

/* NULL unless it is a communicator of MPI's. */
static inline const struct comm *reader_comm(struct reader *reader, uint32_t id)
{
    const struct comm *comm = lookup_get(&reader->comms, id);
    if (G_UNLIKELY(!comm) && (comm = trace_comm(reader->trace, id)) && !comm->local->is_team)
        lookup_set(&reader->comms, id, (void *)comm);
    return comm && !comm->local->is_team ? comm : NULL;
}

/* NO_ID if the peer is none of the communicator's. */
static inline uint32_t reader_world_rank(struct reader *reader, uint32_t comm_id, uint32_t peer)
{
    const struct comm *comm = reader_comm(reader, comm_id);
    if (!comm)
        return NO_ID;
    const struct group *peers = comm->remote && group_index(comm->local, reader->rank) != NO_ID
                                    ? comm->remote
                                    : comm->local;
    if (peers->is_self)
        return reader->rank;
    if (peers->has_world_peers)
        return peer < reader->trace->rank_count ? peer : NO_ID;
    return peer < peers->size ? peers->members[peer] : NO_ID;
}
