/* What a trace is made of: its ranks, their locations, and its communicators. */
#pragma once

#include "analyzer/run/streams.h"
#include "runtime/format/conventions.h"
#include "runtime/format/gpu_conventions.h"
#include "runtime/format/records.h"
#include "runtime/support/loops.h"

struct location {
    uint64_t id;
    uint64_t events;
    uint32_t rank;
    uint32_t thread;
    uint32_t host;
    uint64_t seals[SEAL_COUNT];
    bool is_stream;   /* of a GPU; a rank's streams follow its threads */
    bool joins_teams; /* as a worker; known only for a window, in which it may join none */
};

/* Of world ranks, or of locations for an OpenMP team. */
struct group {
    uint32_t size;
    bool is_team;
    bool is_self;
    bool has_world_peers; /* events name world ranks, not indices */
    uint32_t *members;
    GHashTable *indices; /* NULL if each member is its own index */
};

struct comm {
    const struct group *local;
    const struct group *remote; /* NULL unless it is an inter-communicator */
};

/* One of OTF2's calling contexts: a function on a stack. */
struct calling_context {
    uint32_t region; /* the index of one that is defined */
    uint32_t parent; /* may be undefined */
};

/* One of the values in a Metric record. */
struct counter_slot {
    uint32_t metric; /* NO_ID if it is not used */
    bool is_total;   /* since the start, and not since the last record */
    double scale;
};

typedef struct trace {
    char *anchor;
    bool is_ours;
    bool hides_messages;
    double ns_per_tick;
    uint64_t origin_ticks;
    uint64_t end_ticks;
    uint32_t rank_count;
    GArray *locations;         /* by rank and thread */
    uint32_t *first_locations; /* by rank, and one more */
    GPtrArray *regions;        /* by trace_region_index; NULL in the gaps */
    uint32_t dense_regions;    /* a lower id is its own index */
    GHashTable *sparse_regions;
    GPtrArray *sites;       /* likewise, for a region that stands for the calls from one line */
    GHashTable *inlined;    /* likewise: an array of the regions that are inlined at that line */
    GHashTable *strings;    /* by OTF2's id */
    GHashTable *host_names; /* likewise */
    GHashTable *groups;
    GHashTable *comms;
    GHashTable *windows; /* these two: see trace_comm_of */
    GHashTable *file_handles;
    GHashTable *contexts;      /* these four are of other tools' traces, by OTF2's ids */
    GHashTable *counter_slots; /* an array for each class of metrics */
    GHashTable *file_names;    /* these two: ids of strings, plus one */
    GHashTable *handle_names;
    GHashTable *stream_ids;  /* the index of each stream's location, plus one */
    GHashTable *device_ends; /* the pairs of a window and a member of it that is a stream */
    uint32_t stand_ins[STAND_IN_COUNT]; /* with streams: indices of regions */
    uint32_t gpu_attributes[GPU_ATTRIBUTE_COUNT];
    uint32_t attributes[ATTRIBUTE_COUNT];
    uint32_t parameters[PARAMETER_COUNT];
} Trace;

void group_destroy(struct group *group);

/* An empty one. */
struct trace *trace_create(const char *anchor);
void trace_destroy(struct trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_destroy)

/* NULL if there is no such string, or no trace. */
char *trace_program_name(const struct trace *trace, uint32_t string);

static inline const struct location *trace_location(const struct trace *trace, uint32_t index)
{
    return &g_array_index(trace->locations, struct location, index);
}

/* The first of a rank's locations that is a stream, or else the one after its last. */
static inline uint32_t trace_first_stream(const struct trace *trace, uint32_t rank)
{
    uint32_t index = trace->first_locations[rank + 1];
    while (index > trace->first_locations[rank] && trace_location(trace, index - 1)->is_stream)
        index--;
    return index;
}

/* NO_ID if the region is not defined. */
static inline uint32_t trace_region_index(const struct trace *trace, uint32_t id)
{
    if (G_LIKELY(id < trace->dense_regions))
        return trace->regions->pdata[id] ? id : NO_ID;
    return GPOINTER_TO_UINT(g_hash_table_lookup(trace->sparse_regions, GUINT_TO_POINTER(id))) - 1;
}

static inline const struct comm *trace_comm(const struct trace *trace, uint32_t id)
{
    return g_hash_table_lookup(trace->comms, GUINT_TO_POINTER(id));
}

/* The id of the communicator of one of the trace's `windows` or `file_handles`, or NO_ID. */
static inline uint32_t trace_comm_of(GHashTable *objects, uint32_t id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(objects, GUINT_TO_POINTER(id))) - 1;
}

/* NO_ID if it is no member. */
static inline uint32_t group_index(const struct group *group, uint32_t member)
{
    if (group->indices)
        return GPOINTER_TO_UINT(g_hash_table_lookup(group->indices, GUINT_TO_POINTER(member))) - 1;
    return member < group->size ? member : NO_ID;
}

static inline uint32_t comm_size(const struct comm *comm)
{
    return comm->local->size + (comm->remote ? comm->remote->size : 0);
}
