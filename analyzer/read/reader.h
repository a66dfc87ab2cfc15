/* The state of reading one rank's events, which the files that handle them share. */
#pragma once

#include "analyzer/model/letters.h"
#include "analyzer/model/steps.h"
#include "analyzer/read/events.h"
#include "runtime/format/events.h"
#include "runtime/support/lookup.h"

/* A call path's totals on the location at hand. */
struct cell {
    const struct node *node;
    uint32_t id;
    int64_t ns;
    uint64_t visits;
    uint64_t sent;
    uint64_t received;
    uint64_t put;
    uint64_t got;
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

struct reader {
    const struct reading_job *job;
    const struct trace *trace;
    struct analysis *analysis;
    const struct post_office *office; /* NULL if only the profile is wanted */
    uint32_t rank;
    struct rank_facts facts;
    struct traffic_state *traffic;
    struct lookup forks; /* the nodes at which each team was started, in order */

    uint32_t location;
    uint64_t last_ticks;
    int64_t now;
    int64_t first_time;
    int64_t resumed_time;
    int64_t off_since;
    int64_t off_ns;
    int64_t parallel_since; /* these two count recorded time only */
    int64_t parallel_until;
    struct frame *frames;
    struct frame *top;
    size_t frame_capacity;
    struct lookup children;
    struct lookup cells; /* by node */
    struct lookup team_counts;
    GArray *teams;
    int64_t last_stamp;
    size_t pending_count; /* of MPI events in the open calls */
    struct step_writer steps;
};

/* Charges the time up to this event to the open region. Returns false if time runs backwards. */
static inline bool reader_advance(struct reader *reader, uint64_t ticks)
{
    if (G_UNLIKELY(ticks <= reader->last_ticks))
        return ticks == reader->last_ticks || !reader->trace->is_ours;
    reader->last_ticks = ticks;
    double ns = (double)(int64_t)(ticks - reader->trace->origin_ticks) * reader->trace->ns_per_tick;
    if (G_UNLIKELY(ns > 1e17))
        return false;
    int64_t now = ns > 0 ? (int64_t)(ns + 0.5) : 0;
    if (G_UNLIKELY(reader->first_time == NO_TIME))
        reader->first_time = now;
    else
        reader->top->cell->ns += now - reader->now;
    if (reader->steps.mail && now > reader->now)
        steps_write(&reader->steps, reader->top->cell->id, now - reader->now);
    reader->now = now;
    return true;
}

#define OUTCOME(is_sound) ((is_sound) ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT)

/* The parameters that every OTF2 event callback starts with. */
#define EVENT_PARAMETERS                                                            \
    OTF2_LocationRef location, OTF2_TimeStamp ticks, uint64_t position, void *data, \
        OTF2_AttributeList *attributes

/* frames.c: regions, teams, pauses and flushes. */
void frames_listen(OTF2_EvtReaderCallbacks *callbacks);
void frames_begin(struct reader *reader);
void frames_end(struct reader *reader);

/* traffic.c: messages and collectives. */
void traffic_listen(OTF2_EvtReaderCallbacks *callbacks);
void traffic_begin_rank(struct reader *reader);
void traffic_end_rank(struct reader *reader);

/* For the pending events of the MPI call that is being left. */
void traffic_post(struct reader *reader, const struct frame *frame);
